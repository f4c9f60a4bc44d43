#include "kiln/gather/vulkan/vulkan_gatherer.hpp"

#include <bit>

#include "kiln/core/stopwatch.hpp"
#include "kiln/gather/forwarding_gatherer.hpp"
#include "kiln/gather/sweeps.hpp"
#include "kiln/gather/vulkan/budget_tuner.hpp"
#include "kiln/gather/vulkan/device_tables.hpp"
#include "kiln/gather/vulkan/pipelines.hpp"

namespace kiln {
namespace {

using namespace kernel;

// Mesa's software driver silently ends an invocation's loops after 65,535 iterations in all.
constexpr uint32_t kMaxStepsInSoftware = 8;

// A frame lasts as long as its slowest invocation, however few there are, and one slow ray takes a millisecond. So
// beside a host, an invocation gets only four rays of the default budget.
constexpr uint64_t kBudgetPerPacedRay = kFrameRayBudget / 4;

// Enough to fill the largest GPU.
constexpr uint32_t kPersistentThreads = 1 << 17;

// The rest is left to the driver and to other programs.
uint64_t usableBytes(const gpu::DeviceInfo& device) { return device.memoryBytes / 8 * 7; }

gpu::Device open(const gpu::HostDevice& host, Traversal /*any*/) { return gpu::Device(host); }

gpu::Device open(const gpu::DeviceOptions& options, Traversal traversal) {
    if (traversal == Traversal::Builtin) return gpu::Device(options);
    return gpu::Device(options, traversal == Traversal::Auto ? gpu::RayTracing::Hardware : gpu::RayTracing::Emulated);
}

class VulkanGatherer : public Gatherer, private Sweeper {
public:
    template <class Choice>
    VulkanGatherer(const Choice& choice, const VulkanOptions& options)
        : device_(open(choice, options.traversal)),
          scheduler_(device_, options.longestWaitSeconds),
          staging_(scheduler_),
          tables_(device_, staging_, std::min(options.memoryBytes.value_or(UINT64_MAX), usableBytes(device_.info()))),
          adder_(device_),
          options_(options) {
        if (options.traversal == Traversal::Vendor && !device_.tracesRays())
            refuse(ErrorKind::Device, "{} offers Kiln no ray-tracing pipelines", device_.info().name);
    }

    bool usesDriversRayTracing() const { return device_.tracesRays(); }
    const gpu::DeviceInfo* gpuInfo() const override { return &device_.info(); }

    std::string name() const override {
        return device_.info().name + (device_.tracesRays() ? ", with its own ray tracing" : "");
    }

    Status load(std::shared_ptr<const TraceScene> scene) override {
        return asOnePass([&] {
            scheduler_.clearStatistics();
            resetTuners();
            const uint32_t features = featuresOf(*scene);
            pipelines_ = &compiled_.try_emplace(features, device_, features).first->second;
            scene_ = scene;
            cachePageSize_ = 0;
            tables_.setScene(*scene, device_.tracesRays() ? GpuBvh() : buildGpuBvh(*scene));
        });
    }

    /// Waits for the pipelines of the scene that was loaded last.
    Status waitForPipelines() const {
        const Status direct = scheduler_.gate(pipelines_->compiled(GatherPass::Direct));
        return direct ? scheduler_.gate(pipelines_->compiled(GatherPass::Paths)) : direct;
    }

    Status setCache(std::shared_ptr<const RadianceCache> cache) override {
        const RadianceCache none;
        cachePageSize_ = cache ? cache->layout.pageSize : 0;
        return asOnePass([&] { tables_.setCache(cache ? *cache : none); });
    }

    Result<GatherSums> gather(const GatherJob& job, const GatherProgress& progress) override {
        assert(scene_);
        return asOnePass([&] {
            scheduler_.gate(pipelines_->compiled(job.pass)).value();
            blocksEach_ = blocksPerPoint(job, blockSize(job));
            const size_t tilePoints = tables_.makeRoom(job, blocksEach_, paced_);
            tileBlocks_ = uint32_t(tilePoints) * blocksEach_;
            set_ = pipelines_->makeSet(job.pass, staging_);
            tables_.bindTo(set_);
            return gatherInSweeps(*this, scene_->tables.constants, job, tilePoints, progress);
        });
    }

    void pace(Pacer* pacer, uint64_t rayBudget) override {
        paced_ = pacer != nullptr;
        scheduler_.setPacer(pacer);
        if (paced_) scheduler_.setBudget(rayBudget);
        resetTuners();
    }

    GatherStatistics statistics() const override {
        GatherStatistics statistics = tables_.statistics();
        statistics.frames = scheduler_.statistics();
        return statistics;
    }

    DeviceLimits deviceLimits(const SceneSize& size) const override {
        const DeviceLimits limits = tables_.limits(size, device_.tracesRays());
        const bool fallsBack = limits.leastBytes > limits.memoryBudget && options_.traversal == Traversal::Auto;
        return fallsBack ? tables_.limits(size, false) : limits;
    }

private:
    // Leaves nothing in flight, however the work ends.
    template <class Work>
    auto asOnePass(Work work) -> decltype(attempt(work)) {
        const gpu::Pass pass(device_.faults());
        auto result = attempt(work);
        if (!result) scheduler_.close();
        if (const Status outcome = pass.outcome(); !outcome) return outcome.error();
        return result;
    }

    uint32_t blockSize(const GatherJob& job) const override {
        constexpr uint32_t kMaxBlocksEach = 64;
        const uint32_t least = job.pass == GatherPass::Paths ? 8 : 32;
        return std::max({least, job.batchSize, std::bit_ceil(blocksPerPoint(job, kMaxBlocksEach))});
    }

    // The budget is tuned between sweeps, so while it is low a tile must not take many frames.
    size_t pointsWanted(const GatherJob& job) const override {
        constexpr uint64_t kFramesPerTile = 2;
        return paced_ ? SIZE_MAX
                      : kFramesPerTile * tuners_[job.pass == GatherPass::Paths].budget() / job.sampleCount + 1;
    }

    void beginTile(const GatherJob& tile, GatherSums& sums, size_t first) override {
        const TraceScene& scene = *scene_;
        dispatch_ = {
            .scene = scene.tables.constants,
            .opaqueTriangles = scene.opaqueTriangles,
            .cachePageSize = cachePageSize_,
            .firstSample = tile.firstSample,
            .sampleCount = tile.sampleCount,
            .seed = tile.seed,
            .maxBounces = tile.maxBounces,
            .batchSize = tile.batchSize,
            .blockSize = blockSize(tile),
            .pass = uint32_t(tile.pass),
            .argument = tile.pass == GatherPass::Occlusion ? std::bit_cast<uint32_t>(tile.reachMetres) : tile.light,
            .atProbes = tile.atProbes,
            .listRead = kNone};
        const size_t count = tile.points.size(), sumCount = dispatch_.scene.sumCount;
        const auto part = [&](auto& all, size_t stride) {
            return std::as_writable_bytes(std::span(all).subspan(first * stride, count * stride));
        };
        sums_ = tile.atProbes ? part(sums.harmonics, sumCount) : part(sums.light, sumCount);
        stats_ = part(sums.stats, statCount(dispatch_.scene));
        tilePoints_ = uint32_t(count);
        unfinished_ = tilePoints_ * blocksEach_;
        clear(kBindingStates, unfinished_ * sizeof(PointState));
        clear(kBindingSums, sums_.size() * blocksEach_);
        clear(kBindingStats, stats_.size() * blocksEach_);
        staging_.write(tables_[kBindingPoints], bytesOf(tile.points));
    }

    ChunkLimits beginSweep() override {
        if (!paced_) scheduler_.setBudget(tuner().budget());
        scheduler_.setFrameRays(tuner().budget());
        framesBefore_ = scheduler_.statistics().frames;
        pacedSecondsBefore_ = scheduler_.pacedSeconds();
        sweepClock_.lap();
        clear(kBindingCounters, sizeof(SweepCounters));

        ChunkLimits limits{tuner().budget()};
        const uint32_t stepRays = raysPerStep(dispatch_.scene, GatherPass(dispatch_.pass));
        const uint64_t raysEach = limits.rayBudget / (paced_ ? kBudgetPerPacedRay : limits.invocations);
        limits.raysPerInvocation = isSoftware()
                                       ? kMaxStepsInSoftware * stepRays
                                       : uint32_t(std::clamp<uint64_t>(raysEach, stepRays, limits.raysPerInvocation));
        if (!paced_) limits.samplesEach = 2 * dispatch_.blockSize;
        return limits;
    }

    void issue(const Chunk& chunk) override {
        dispatch_.firstBlock = chunk.firstPoint;
        dispatch_.blockCount = chunk.pointCount;
        dispatch_.steps = chunk.sampleCount;
        const auto launch = [&](VkCommandBuffer commands) {
            pipelines_->launch(commands, set_, dispatch_, isSoftware() ? kNone : kPersistentThreads);
        };
        scheduler_.issue(chunk.rays, launch).value();
    }

    SweepCounters endSweep() override {
        SweepCounters counters{};
        staging_.read(tables_[kBindingCounters], std::as_writable_bytes(std::span(&counters, 1)));
        tuner().observe(counters.rays, scheduler_.statistics().frames - framesBefore_,
                        paced_ ? scheduler_.pacedSeconds() - pacedSecondsBefore_ : sweepClock_.seconds());
        // While no block has finished the old list is still right, and its order is more coherent.
        if (counters.unfinished < std::exchange(unfinished_, counters.unfinished))
            dispatch_.listRead = std::exchange(dispatch_.listWritten, tileBlocks_ - dispatch_.listWritten);
        return counters;
    }

    void endTile() override {
        readTotals(tables_[kBindingSums], sums_);
        readTotals(tables_[kBindingStats], stats_);
    }

    void readTotals(const gpu::Buffer& blocks, std::span<std::byte> totals) {
        if (blocksEach_ == 1) return staging_.read(blocks, totals);
        adderSet_ = adder_.makeSet(blocks);
        const auto stride = uint32_t(totals.size() / sizeof(float) / tilePoints_);
        scheduler_
            .issue(0,
                   [&](VkCommandBuffer commands) { adder_.add(commands, adderSet_, tilePoints_, blocksEach_, stride); })
            .value();
        staging_.read(blocks, totals, totals.size() * blocksEach_);
    }

    bool isSoftware() const { return device_.info().kind == gpu::DeviceKind::Software; }

    // Rays cost more in one scene than in another. A frame lasts as long as its slowest ray however few it has, so a
    // paced frame never gets less than the first budget: otherwise the bake could all but stop.
    void resetTuners() {
        if (!paced_) return tuners_.assign(2, BudgetTuner(options_.frameSeconds));
        const uint64_t maxRays = scheduler_.budget(),
                       minRays = scheduler_.canTime() ? std::min(BudgetTuner::kFirst, maxRays) : maxRays;
        tuners_.assign(2, BudgetTuner(options_.pacedFrameSeconds * std::max(double(maxRays) / kFrameRayBudget, 1.0),
                                      minRays, maxRays));
    }

    BudgetTuner& tuner() { return tuners_[dispatch_.pass == kPassPaths]; }

    void clear(uint32_t binding, size_t bytes) {
        const auto fill = [&](VkCommandBuffer commands) {
            device_.vk().vkCmdFillBuffer(commands, tables_[binding].handle(), 0, bytes, 0);
        };
        scheduler_.issue(0, fill).value();
    }

    gpu::Device device_;
    gpu::Scheduler scheduler_;
    gpu::StagingBuffer staging_;
    DeviceTables tables_;
    BlockAdder adder_;
    VulkanOptions options_;
    std::map<uint32_t, GatherPipelines> compiled_;  // By features, kept from one scene to the next.
    std::vector<BudgetTuner> tuners_;               // For shadow passes and for paths, which are several times slower.
    bool paced_ = false;

    GatherPipelines* pipelines_ = nullptr;
    std::shared_ptr<const TraceScene> scene_;
    uint32_t cachePageSize_ = 0;

    gpu::DescriptorSet set_, adderSet_;
    DispatchConstants dispatch_{};
    std::span<std::byte> sums_, stats_;
    uint32_t blocksEach_ = 1, tilePoints_ = 0;
    uint32_t tileBlocks_ = 0, unfinished_ = 0;  // The most blocks that a tile holds, and those that are left.
    uint64_t framesBefore_ = 0;
    double pacedSecondsBefore_ = 0;
    Stopwatch sweepClock_;
};

// Uses the driver's ray tracing, and falls back on Kiln's own traversal if that cannot load a scene. The device is then
// reopened, since it may have been lost.
class DriverThenBuiltin : public ForwardingGatherer {
public:
    DriverThenBuiltin(std::unique_ptr<VulkanGatherer> first, gpu::DeviceOptions device, VulkanOptions options)
        : current_(std::move(first)), device_(std::move(device)), options_(std::move(options)) {
        options_.traversal = Traversal::Builtin;
    }

    Status load(std::shared_ptr<const TraceScene> scene) override {
        Status loaded = current_->load(scene);
        if (!current_->usesDriversRayTracing()) return loaded;
        if (loaded) loaded = current_->waitForPipelines();
        if (loaded || loaded.error().kind == ErrorKind::Cancelled) return loaded;
        return attempt([&] {
            auto builtin = std::make_unique<VulkanGatherer>(device_, options_);
            builtin->pace(pacer_, rayBudget_);
            {
                const std::lock_guard lock(mutex_);
                current_.swap(builtin);
            }
            builtin.reset();
            current_->load(scene).value();
            if (options_.onBuiltinFallback) options_.onBuiltinFallback(loaded.error());
        });
    }

    void pace(Pacer* pacer, uint64_t rayBudget) override { current_->pace(pacer_ = pacer, rayBudget_ = rayBudget); }

    std::string name() const override {
        const std::lock_guard lock(mutex_);
        return current_->name();
    }

    GatherStatistics statistics() const override {
        const std::lock_guard lock(mutex_);
        return current_->statistics();
    }

    DeviceLimits deviceLimits(const SceneSize& size) const override {
        const std::lock_guard lock(mutex_);
        return current_->deviceLimits(size);
    }

private:
    Gatherer& inner() const override { return *current_; }

    mutable std::mutex mutex_;  // A host may ask from another thread while `load` replaces current_.
    std::unique_ptr<VulkanGatherer> current_;
    gpu::DeviceOptions device_;
    VulkanOptions options_;
    Pacer* pacer_ = nullptr;
    uint64_t rayBudget_ = 0;
};

}  // namespace

Result<std::unique_ptr<Gatherer>> makeVulkanGatherer(const gpu::DeviceOptions& device, const VulkanOptions& options) {
    return attempt([&]() -> std::unique_ptr<Gatherer> {
        auto opened = std::make_unique<VulkanGatherer>(device, options);
        if (!opened->usesDriversRayTracing() || options.traversal != Traversal::Auto) return opened;
        return std::make_unique<DriverThenBuiltin>(std::move(opened), device, options);
    });
}

Result<std::unique_ptr<Gatherer>> makeVulkanGathererOn(const gpu::HostDevice& host, const VulkanOptions& options) {
    return attempt([&]() -> std::unique_ptr<Gatherer> { return std::make_unique<VulkanGatherer>(host, options); });
}

}  // namespace kiln
