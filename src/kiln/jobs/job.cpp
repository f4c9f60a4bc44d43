// The steps of a job that run on one machine.
#include "kiln/jobs/job.hpp"

#include "kiln/core/hash.hpp"
#include "kiln/jobs/job_files.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

void transferJob(Archive& archive, Job& job) {
    archive(job.shardCount);
    transfer(archive, job.settings);
    transfer(archive, job.input);
}

// What the steps after `prepare` need of its work. Merging reads only the first part.
struct SavedWork {
    Groundwork& work;
    std::vector<BulkVector<uint32_t>> members;  // Of each shard.
    BulkVector<SeamSample> seams;
    std::vector<MaskedLight> masks;

    void forMerging(Archive& archive) {
        transfer(archive, work.atlas);
        archive(work.texels.points, work.texels.facts, work.graph, members);
    }

    void operator()(Archive& archive) {
        forMerging(archive);
        archive(work.texels.chartAt, work.texels.pointAt, seams, masks, work.backstage);
        transfer(archive, work.baked.probes);
    }
};

size_t firstPointOf(uint32_t shard, const Job& job, size_t points) { return points * shard / job.shardCount; }

BulkVector<uint32_t> writeShard(const Job& job, uint32_t number, const SavedWork& saved) {
    const Groundwork& work = saved.work;
    const size_t points = work.texels.points.size();
    const size_t first = firstPointOf(number, job, points), end = firstPointOf(number + 1, job, points);
    const auto isOwn = [&](size_t i) { return i >= first && i < end; };
    ShardPoints shard{0, uint32_t(end - first),
                      patchOf(work.texels, work.graph,
                              linksFromMarked(work.graph, points, isOwn, reachOfSampling(samplingOf(job.settings)))),
                      saved.masks, work.baked.probes};
    if (first < end) shard.firstOwn = slotIn(shard.patch.members, uint32_t(first));
    writeJobFile(job, pointsFileOf(number), std::ref(shard));
    return std::move(shard.patch.members);
}

void checkAllGathered(const Job& job, uint32_t round) {
    std::vector<uint32_t> missing;
    for (uint32_t shard = 0; shard < job.shardCount; ++shard) {
        if (std::error_code ignored; !fs::exists(job.folder / resultFileOf(round, shard), ignored))
            missing.push_back(shard);
    }
    if (missing.empty()) return;
    refuse("round {} of shard {} has not been gathered{}", round, missing[0],
           missing.size() > 1 ? fmt::format(", nor of {} more", missing.size() - 1) : "");
}

// Puts the shards' results end to end. `more` is given each of them too.
template <class Round, class More>
Round collect(const Job& job, uint32_t round, size_t points, More more) {
    Round whole;
    for (uint32_t shard = 0; shard < job.shardCount; ++shard) {
        Round part;
        readJobFile(job, resultFileOf(round, shard), std::ref(part));
        const size_t first = firstPointOf(shard, job, points);
        forEachArray(whole, part, [&](auto& all, const auto& own) {
            if (own.empty()) return;
            if (own.size() != firstPointOf(shard + 1, job, points) - first)
                refuse("'{}' is of another job", (job.folder / resultFileOf(round, shard)).string());
            all.resize(points);
            parallelFor(own.size(), 65536, [&](size_t i) { all[first + i] = own[i]; });
        });
        more(shard, part);
    }
    return whole;
}

}  // namespace

void prepareJob(Job job, Gatherer& geometry, Progress& progress) {
    makeFolder(job.folder).value();
    OutputFile::create(job.folder / kSceneFile).value();
    Groundwork work(job.input.scene, job.settings, geometry, progress);
    work.load();
    work.unwrap();
    work.placeTexels();
    work.placeProbes();
    // The folder may hold results of an earlier job, whose points came in another order.
    job.key = BakeKey::of(job.input.scene, job.settings);
    job.key.scene = hashBytes(bytesOf(work.texels.points), hashValues(job.key.scene, job.shardCount));
    SavedWork saved{work, {}, work.findSeams(), planShadowMask(work.context())};
    for (uint32_t shard = 0; shard < job.shardCount; ++shard) {
        progress.advance("writing", double(shard) / job.shardCount);
        saved.members.push_back(writeShard(job, shard, saved));
    }
    writeJobFile(job, kGroundworkFile, std::ref(saved));
    writeJobFile(job, kSceneFile, [&](Archive& archive) { transferJob(archive, job); });
    writeManifest(job);
}

Job openJob(const fs::path& folder) {
    Archive archive = Archive::toRead(folder / kSceneFile, std::nullopt);
    Job job{.folder = folder, .key = archive.key()};
    transferJob(archive, job);
    return job;
}

void mergeJob(const Job& job, Gatherer& geometry, Progress& progress) {
    checkAllGathered(job, 1);
    Groundwork work(job.input.scene, job.settings, geometry, progress);
    SavedWork saved{work};
    parallelInvoke([&] { work.flatten(); },
                   [&] { readJobFile(job, kGroundworkFile, [&](Archive& archive) { saved.forMerging(archive); }); });
    const BakeContext bake = work.context();
    auto round = collect<FirstRound>(job, 1, work.texels.points.size(), [](uint32_t, const FirstRound&) {});

    progress.advance("filtering", 0);
    const std::vector<Estimate> mixed = std::move(round.direct.mixed);
    TexelLight direct = filterDirect(bake, std::move(round.direct));
    RadianceCache cache = bake.sampling.cachePaths > 0 && hasReceivers(work.scene)
                              ? makeCache(bake, std::move(round.cachePaths), direct, mixed)
                              : RadianceCache();
    for (uint32_t shard = 0; shard < job.shardCount; ++shard) {
        progress.advance("writing", double(shard) / job.shardCount);
        std::vector<BulkVector<LightSum>> own;
        for (const BulkVector<LightSum>& group : direct.groups) own.push_back(pick(group, saved.members.at(shard)));
        writeJobFile(job, directFileOf(shard), [&](Archive& archive) { archive(own); });
    }
    writeJobFile(job, kDirectFile, [&](Archive& archive) { archive(direct.groups, direct.fires); });
    writeJobFile(job, kCacheFile, [&](Archive& archive) { transfer(archive, cache); });
}

BakedLighting finishJob(const Job& job, Gatherer& geometry, Progress& progress) {
    checkAllGathered(job, 2);
    Groundwork work(job.input.scene, job.settings, geometry, progress);
    SavedWork saved{work};
    parallelInvoke([&] { work.flatten(); }, [&] { readJobFile(job, kGroundworkFile, std::ref(saved)); });
    const BakeContext bake = work.context();
    ProbeLight probes;
    auto round = collect<SecondRound>(job, 2, work.texels.points.size(), [&](uint32_t shard, const SecondRound& part) {
        if (shard == 0) probes = part.probes;
        for (size_t i = shard; i < work.baked.probes.cellCount(); i += job.shardCount) {
            for (size_t g = 0; g < probes.groups.size(); ++g) probes.groups[g].at(i) = part.probes.groups.at(g).at(i);
            if (!probes.fires.empty()) probes.fires[i] = part.probes.fires.at(i);
        }
    });
    finishProbes(bake, std::move(probes), work.backstage, work.baked.probes);

    progress.advance("filtering", 0);
    PointValues values{{}, filterContactOcclusion(bake, round.occlusion), std::move(round.shadowMask)};
    readJobFile(job, kDirectFile, [&](Archive& archive) { archive(values.light.groups, values.light.fires); });
    parallelInvoke(
        [&] {
            if (hasBounces(bake)) values.light = addBounces(bake, std::move(round.bounces), values.light);
        },
        [&] { work.painter = PagePainter(work.texels, work.atlas.layout); });
    paintPages(bake, work.painter, saved.seams, saved.masks, std::move(values), work.baked);
    return work.takeResult();
}

}  // namespace kiln
