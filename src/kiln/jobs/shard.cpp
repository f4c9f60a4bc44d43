// The step of a job that runs on many machines.
#include "kiln/jobs/job_files.hpp"

namespace kiln {
namespace {

template <class Round>
void dropMargin(Round& round, const ShardPoints& shard) {
    forEachArray(round, round, [&](auto& values, auto& /*same*/) {
        if (values.empty()) return;
        values.erase(values.begin(), values.begin() + shard.firstOwn);
        values.resize(shard.ownCount);
    });
}

FirstRound gatherFirst(const BakeContext& bake) {
    return {gatherDirect(bake), bake.sampling.cachePaths > 0 ? gatherForCache(bake) : Estimates()};
}

SecondRound gatherSecond(const Job& job, uint32_t number, const ShardPoints& shard, const BakeContext& bake) {
    TexelLight direct;
    readJobFile(job, directFileOf(number), [&](Archive& archive) { archive(direct.groups); });
    auto cache = std::make_shared<RadianceCache>();
    readJobFile(job, kCacheFile, [&](Archive& archive) { transfer(archive, *cache); });
    if (cache->pageSize > 0) bake.gatherer.setCache(std::move(cache)).value();

    SecondRound round{hasBounces(bake) ? gatherBounces(bake, direct) : Estimates()};
    round.probes = gatherProbes(bake, shard.probes, [&](uint32_t i) { return i % job.shardCount == number; });
    bake.gatherer.setCache(nullptr).value();
    round.occlusion = gatherContactOcclusion(bake);
    round.shadowMask = gatherShadowMask(bake, shard.masks);
    return round;
}

}  // namespace

void gatherShard(const Job& job, uint32_t round, uint32_t shard, Gatherer& device, Progress& progress) {
    if (shard >= job.shardCount) refuse("there is no shard {}: the job has 0 to {}", shard, job.shardCount - 1);
    if (std::error_code ignored; round == 2 && !std::filesystem::exists(job.folder / kCacheFile, ignored))
        refuse("'{}' is missing: merge the job before round 2", (job.folder / kCacheFile).string());
    OutputFile::create(job.folder / resultFileOf(round, shard)).value();
    Groundwork work(job.input.scene, job.settings, device, progress);
    work.flatten();
    device.load(work.flat).value();
    ShardPoints points;
    readJobFile(job, pointsFileOf(shard), std::ref(points));
    const BakeContext bake = work.context(points.patch.texels, points.patch.graph);
    const auto write = [&](auto gathered) {
        dropMargin(gathered, points);
        writeJobFile(job, resultFileOf(round, shard), std::ref(gathered));
    };
    round == 1 ? write(gatherFirst(bake)) : write(gatherSecond(job, shard, points, bake));
}

}  // namespace kiln
