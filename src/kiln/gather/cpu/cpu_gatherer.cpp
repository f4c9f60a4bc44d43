#include "kiln/gather/cpu/cpu_gatherer.hpp"

#include <numeric>

#include "kiln/core/parallel.hpp"
#include "kiln/gather/cpu/batch_traversal.hpp"
#include "kiln/gather/cpu/point_tracer.hpp"
#include "kiln/gather/sweeps.hpp"

namespace kiln {
namespace {

constexpr size_t kStepsPerTask = 16384, kMinPointsPerTask = 4 * BatchTraversal::kMaxRays;

// Without a pacer, the budget lets a sweep give every point of a tile its maximum number of steps.
constexpr size_t kPointsPerThread = 8192, kMaxTilePoints = 1 << 19;
constexpr uint64_t kUnpacedBudget = uint64_t(kMaxTilePoints) * ChunkLimits().raysPerInvocation;

class CpuGatherer : public Gatherer, private Sweeper {
public:
    explicit CpuGatherer(bool builtin) : builtin_(builtin) { frameBudget_.setBudget(kUnpacedBudget); }

    std::string name() const override {
        const int threads = threadCount();
        return fmt::format("CPU (Embree {}, {}{} thread{})", embreeVersion(),
                           builtin_ && hasWideTraversal() ? wideTraversalName() + std::string(", ") : "", threads,
                           threads == 1 ? "" : "s");
    }

    Status load(std::shared_ptr<const TraceScene> scene) override {
        cache_.reset();
        traversal_.reset();
        scene_.reset();
        frameBudget_.endFrame();
        frameBudget_.clearStatistics();
        return attempt([&] {
            scene_ = std::move(scene);
            traversal_ = builtin_ ? makeWideTraversal(*scene_) : makeEmbreeTraversal(scene_);
        });
    }

    Status setCache(std::shared_ptr<const RadianceCache> cache) override {
        cache_ = std::move(cache);
        return {};
    }

    Result<GatherSums> gather(const GatherJob& job, const GatherProgress& progress) override {
        assert(scene_);
        return attempt([&] { return gatherInSweeps(*this, scene_->tables.constants, job, maxTilePoints(), progress); });
    }

    void pace(Pacer* pacer, uint64_t rayBudget) override {
        pacer_ = pacer;
        frameBudget_.endFrame();
        frameBudget_.setBudget(pacer ? rayBudget : kUnpacedBudget);
    }

    GatherStatistics statistics() const override { return {frameBudget_.statistics()}; }
    DeviceLimits deviceLimits(const SceneSize& /*size*/) const override { return {.pointsAtOnce = maxTilePoints()}; }

private:
    static size_t maxTilePoints() { return std::min(kPointsPerThread * size_t(threadCount()), kMaxTilePoints); }

    uint32_t blockSize(const GatherJob& job) const override { return job.sampleCount; }

    void beginTile(const GatherJob& tile, GatherSums& sums, size_t first) override {
        tile_ = {tile, std::vector<kernel::PointState>(tile.points.size()), &sums, first};
        unfinished_.resize(tile.points.size());
        std::iota(unfinished_.begin(), unfinished_.end(), 0u);
        counters_ = {};
    }

    // Several chunks to a frame fill it better than one.
    ChunkLimits beginSweep() override {
        constexpr uint64_t kChunksPerFrame = 4;
        const uint64_t budget = frameBudget_.budget(),
                       smallest = std::min<uint64_t>(budget, 1 + kernel::kLightSetCount);
        return {.rayBudget = pacer_ ? std::max(budget / kChunksPerFrame, smallest) : budget};
    }

    void issue(const Chunk& chunk) override {
        if (!frameBudget_.hasRoomFor(chunk.rays)) {
            frameBudget_.endFrame();
            if (pacer_) pacer_->inNextFrame([] {}).value();
        }
        frameBudget_.add(chunk.rays);
        const auto points = std::span(unfinished_).subspan(chunk.firstPoint, chunk.pointCount);
        std::mutex mutex;
        const size_t grain = std::max(kStepsPerTask / chunk.sampleCount, kMinPointsPerTask);
        parallelRanges(points.size(), grain, [&](size_t begin, size_t end) {
            const kernel::SweepCounters done = PointTracer(scene_->tables, *traversal_, cache_.get(), tile_)
                                                   .advance(points.subspan(begin, end - begin), chunk.sampleCount);
            const std::lock_guard lock(mutex);
            counters_.rays += done.rays;
            counters_.samples += done.samples;
        });
    }

    kernel::SweepCounters endSweep() override {
        std::erase_if(unfinished_, [&](uint32_t i) { return tile_.states[i].samplesDone == tile_.job.sampleCount; });
        counters_.unfinished = uint32_t(unfinished_.size());
        return std::exchange(counters_, {});
    }

    void endTile() override { tile_ = {}; }

    bool builtin_;
    std::shared_ptr<const TraceScene> scene_;
    std::unique_ptr<BatchTraversal> traversal_;
    std::shared_ptr<const RadianceCache> cache_;
    Pacer* pacer_ = nullptr;
    FrameBudget frameBudget_;
    CpuTile tile_;
    std::vector<uint32_t> unfinished_;
    kernel::SweepCounters counters_{};
};

}  // namespace

std::unique_ptr<Gatherer> makeCpuGatherer() { return makeCpuGatherer(Traversal::Auto); }

std::unique_ptr<Gatherer> makeCpuGatherer(Traversal traversal) {
    return std::make_unique<CpuGatherer>(traversal == Traversal::Auto ? hasWideTraversal()
                                                                      : traversal == Traversal::Builtin);
}

namespace {

class EmbreeTraversal : public BatchTraversal {
public:
    explicit EmbreeTraversal(std::shared_ptr<const TraceScene> scene) : scene_(std::move(scene)) {}

    void closestHits(std::span<const kernel::Ray> rays, kernel::Hit* hits) const override {
        for (const kernel::Ray& ray : rays) *hits++ = scene_.closestHit(ray);
    }

    void anyHits(std::span<const kernel::Ray> rays, uint32_t* found) const override {
        for (const kernel::Ray& ray : rays) *found++ = scene_.anyHit(ray);
    }

private:
    GeometryIndex scene_;
};

}  // namespace

std::unique_ptr<BatchTraversal> makeEmbreeTraversal(const std::shared_ptr<const TraceScene>& scene) {
    return std::make_unique<EmbreeTraversal>(scene);
}

}  // namespace kiln
