#include "kiln/jobs/job.hpp"

#include "kiln/bake/pipeline.hpp"
#include "kiln/bake/stage_functions.hpp"
#include "kiln/core/hash.hpp"
#include "kiln/jobs/transfers.hpp"

namespace kiln {
namespace {

// Calls `visit(array, the same array of the other)` for each array that has a value for each point.
template <class Visit>
void forEachArray(Estimates& a, Estimates& b, Visit visit) {
    for (const auto list : {&Estimates::groups, &Estimates::mixed}) {
        (a.*list).resize((b.*list).size());
        for (size_t g = 0; g < (b.*list).size(); ++g) {
            visit((a.*list)[g].mean, (b.*list)[g].mean);
            visit((a.*list)[g].variance, (b.*list)[g].variance);
        }
    }
    visit(a.fires, b.fires);
}

template <class Visit>
void forEachArray(BulkVector<vec4>& a, BulkVector<vec4>& b, Visit visit) {
    visit(a, b);
}

// One step of a job. It computes and saves its own stages' results, and loads those of earlier steps that it needs.
class StepStore : public StageStore, public WorkSelector {
public:
    StepStore(Job job, JobStep step, uint32_t shard)
        : job_(std::move(job)), step_(step), shard_(shard), readOffsets_(job_.shardCount) {
        if (step == JobStep::Prepare) OutputFile::create(job_.folder / kSceneFile).value();
        if (isRound()) output_.emplace(toWrite(resultFileOf(numberOf(step), shard)));
    }

    void run(const BakeStage& stage, StageResult result, const std::function<void()>& compute) override {
        if (stage.step == step_ || stage.step == JobStep::Every) compute();
        if (stage.step == step_ && step_ != JobStep::Finish) std::visit([&](auto to) { this->save(to); }, result);
        if (stage.step < step_) std::visit([&](auto to) { this->load(stage.step, to); }, result);
    }

    WorkSet select(const BakeContext& /*bake*/, const PreparedBake& prepared) override {
        return {&prepared, {}, [this](size_t cell) { return cell % job_.shardCount == shard_; }};
    }

    void commit() {
        if (output_) output_->commit();
        if (step_ == JobStep::Prepare) writeJob(job_);
    }

private:
    bool isRound() const { return step_ == JobStep::FirstRound || step_ == JobStep::SecondRound; }
    size_t firstPointOf(uint32_t shard) const { return startOfPart(shard, job_.shardCount, pointCount_); }
    Archive toWrite(const std::string& name) const { return Archive::toWrite(job_.folder / name, job_.key); }
    Archive toRead(const std::string& name) const { return Archive::toRead(job_.folder / name, job_.key); }

    template <class... Values>
    void writeWhole(const std::string& name, Values&... values) const {
        Archive archive = toWrite(name);
        (transfer(archive, values), ...);
        archive.commit();
    }

    // These stay within their step.
    void save(std::monostate /*none*/) {}
    void save(Atlas* /*atlas*/) {}
    void load(JobStep /*from*/, std::monostate /*none*/) {}
    void load(JobStep /*from*/, Atlas* /*atlas*/) {}

    void save(Portals* portals) { job_.portals = *portals; }
    // NOLINTNEXTLINE(readability-make-member-function-const): the template below would then be the better match.
    void load(JobStep /*from*/, Portals* portals) { *portals = job_.portals; }

    // A shard gets its own run of points, and a margin of those that decide how many samples they get.
    void save(PreparedBake* prepared) {
        // The folder may hold results of an earlier job, whose points came in another order.
        job_.key = BakeKey::of(job_.input.scene, job_.settings);
        job_.key.scene = hashBytes(bytesOf(prepared->texels.points), hashValues(job_.key.scene, job_.shardCount));
        pointCount_ = prepared->texels.points.size();
        const uint32_t margin = reachOfAdaptiveSampling(sampleCountsOf(job_.settings));
        PreparedBake part{.probes = prepared->probes, .masks = prepared->masks};
        for (uint32_t shard = 0; shard < job_.shardCount; ++shard) {
            const size_t first = firstPointOf(shard), end = firstPointOf(shard + 1);
            const auto isOwn = [&](size_t i) { return i >= first && i < end; };
            TexelSubset subset = subsetOf(prepared->texels, prepared->graph,
                                          graphDistances(prepared->graph, pointCount_, isOwn, margin));
            own_ = {first < end ? slotIn(subset.members, uint32_t(first)) : 0, uint32_t(end - first)};
            part.texels = std::move(subset.texels);
            part.graph = std::move(subset.graph);
            writeWhole(pointsFileOf(shard), part, own_);
            members_.push_back(std::move(subset.members));
        }
        transfer(output_.emplace(toWrite(kPreparedFile)), *prepared);
        (*output_)(members_);
    }

    void load(JobStep /*from*/, PreparedBake* prepared) {
        Archive& archive = prepared_.emplace(toRead(isRound() ? pointsFileOf(shard_) : kPreparedFile));
        transfer(archive, *prepared);
        isRound() ? archive(own_) : archive(members_);
        pointCount_ = prepared->texels.points.size();
    }

    void save(BulkVector<SeamSample>* seams) { (*output_)(*seams); }
    void load(JobStep /*from*/, BulkVector<SeamSample>* seams) {
        if (step_ == JobStep::Finish) (*prepared_)(*seams);
    }

    void save(TexelLight* direct) {
        for (uint32_t shard = 0; shard < job_.shardCount; ++shard) {
            TexelLight own;
            for (const BulkVector<LightSum>& group : direct->groups)
                own.groups.push_back(pick(group, members_.at(shard)));
            writeWhole(directFileOf(shard), own);
        }
        writeWhole(kDirectFile, *direct);
    }

    void load(JobStep /*from*/, TexelLight* direct) {
        Archive archive = toRead(isRound() ? directFileOf(shard_) : kDirectFile);
        transfer(archive, *direct);
    }

    void save(RadianceCache* cache) { writeWhole(kCacheFile, *cache); }
    void load(JobStep /*from*/, RadianceCache* cache) {
        if (!isRound()) return;
        Archive archive = toRead(kCacheFile);
        transfer(archive, *cache);
    }

    // What a round gathers goes into its shard's file, one stage after another, and without the margin.
    template <class Gathered>
    void save(Gathered* gathered) {
        if constexpr (!std::is_same_v<Gathered, ProbeLight>) {
            forEachArray(*gathered, *gathered, [&](auto& values, auto& /*same*/) {
                if (values.empty()) return;
                values.erase(values.begin(), values.begin() + own_.first);
                values.resize(own_.count);
            });
        }
        transfer(*output_, *gathered);
    }

    template <class Gathered>
    void load(JobStep round, Gathered* whole) {
        if (int(round) + 1 != int(step_)) return;
        for (uint32_t shard = 0; shard < job_.shardCount; ++shard) {
            Archive archive = toRead(resultFileOf(numberOf(round), shard));
            if (readOffsets_[shard] > 0) archive.seek(readOffsets_[shard]);
            Gathered part;
            transfer(archive, part);
            readOffsets_[shard] = archive.position();
            addShard(*whole, part, shard);
        }
    }

    template <class Gathered>
    void addShard(Gathered& whole, Gathered& part, uint32_t shard) const {
        const size_t first = firstPointOf(shard);
        forEachArray(whole, part, [&](auto& all, const auto& own) {
            if (own.empty()) return;
            if (own.size() != firstPointOf(shard + 1) - first) refuse("shard {} is of another job", shard);
            all.resize(pointCount_);
            parallelFor(own.size(), 65536, [&](size_t i) { all[first + i] = own[i]; });
        });
    }

    void addShard(ProbeLight& whole, ProbeLight& part, uint32_t shard) const {
        if (shard == 0) whole = part;
        for (size_t i = shard; i < part.groups.at(0).size(); i += job_.shardCount) {
            for (size_t g = 0; g < whole.groups.size(); ++g) whole.groups[g].at(i) = part.groups.at(g).at(i);
            if (!whole.fires.empty()) whole.fires.at(i) = part.fires.at(i);
        }
    }

    struct Range {
        uint32_t first, count;
    };

    Job job_;
    JobStep step_;
    uint32_t shard_;
    size_t pointCount_ = 0;
    Range own_{};                                // A shard's own points, among those with its margin.
    std::vector<BulkVector<uint32_t>> members_;  // Of each shard, with its margin.
    std::vector<uint64_t> readOffsets_;          // In each shard's results.
    std::optional<Archive> output_, prepared_;
};

}  // namespace

BakedLighting runJobStep(const Job& job, JobStep step, uint32_t shard, Gatherer* gatherer, Progress& progress) {
    checkReadyFor(job, step, shard);
    StepStore store(job, step, shard);
    BakedLighting baked = runPipeline({job.input.scene, job.settings, {}, gatherer, progress}, store, store);
    store.commit();
    return baked;
}

}  // namespace kiln
