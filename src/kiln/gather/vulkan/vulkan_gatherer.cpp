#include "kiln/gather/vulkan/vulkan_gatherer.hpp"

#include "kiln/core/parallel.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/embree/embree_scene.hpp"
#include "kiln/gather/vulkan/bvh.hpp"
#include "kiln/gather/vulkan/slice_planner.hpp"
#include "kiln/gpu/compute_pipeline.hpp"

namespace kiln {
namespace {

using namespace kernel;

static_assert(sizeof(BvhNode) == 64 && sizeof(LeafTriangle) == 48 && sizeof(PointState) == 92 && sizeof(Slice) == 100);

constexpr uint32_t kDirectSpirv[] =
#include "direct.comp.inc"
    ;
constexpr uint32_t kPathsSpirv[] =
#include "paths.comp.inc"
    ;

// Several times what the largest devices run at once, and within the 128 MiB that any device's buffer can hold.
constexpr size_t kMaxBatchPoints = 1 << 20;

// Mesa's software driver silently ends an invocation's loops after 65,535 turns in all.
constexpr uint32_t kMaxStepsInSoftware = 8;
constexpr uint32_t kMaxSteps = 256;

uint32_t featuresOf(const TraceScene& scene) {
    const SceneConstants& c = scene.tables.constants;
    const bool translucent = std::any_of(scene.tables.materials.begin(), scene.tables.materials.end(),
                                         [](const PackedMaterial& m) { return m.flags & kMaterialTranslucent; });
    return (c.sunCount > 0 ? kHasSuns : 0) | (c.lightNodeCount > 0 ? kHasLightTree : 0) |
           (c.emitterCount > 0 ? kHasEmitters : 0) | (c.skyWidth > 0 ? kHasSkyPicture : 0) |
           (c.tracedTriangles > scene.opaqueTriangles ? kHasPorous : 0) | (translucent ? kHasTranslucent : 0);
}

struct Pipelines {
    std::unique_ptr<gpu::ComputePipeline> direct, paths;
};

class VulkanGatherer : public Gatherer {
public:
    explicit VulkanGatherer(const VulkanOptions& options)
        : device_(options.device),
          courier_(device_),
          sliceSeconds_(options.sliceSeconds),
          tallyOnHost_(device_, sizeof(Tally), "tally", gpu::Buffer::Place::Host) {
        buffers_[kBindingTally] = {device_, sizeof(Tally), "tally"};
    }

    std::string name() const override { return device_.info().name; }
    const RayQuery& rayQuery() const override { return *rayQuery_; }

    Status load(std::shared_ptr<const TraceScene> scene) override {
        const Status loaded = attempt([&] {
            parallelInvoke(
                [&] {
                    parallelInvoke([&] { rayQuery_ = std::make_unique<EmbreeScene>(scene); }, [&] { upload(*scene); });
                },
                [&] { compile(*scene); });
        });
        return loaded ? setCache(nullptr) : loaded;
    }

    Status setCache(std::shared_ptr<const RadianceCache> cache) override {
        const RadianceCache none;
        const RadianceCache& source = cache ? *cache : none;
        return attempt([&] {
            buffers_[kBindingCacheTriangles] = courier_.upload(bytesOf(source.triangles), "cache's coordinates");
            buffers_[kBindingCacheLux] = courier_.upload(bytesOf(source.lux), "cache's texels");
            cachePageSize_ = source.pageSize;
        });
    }

    Result<GatherSums> gather(const GatherJob& job, const GatherProgress& progress) override {
        assert(rayQuery_);
        return attempt([&] {
            const size_t count = job.points.size(), groups = rayQuery_->flat().tables.constants.groupCount;
            GatherSums sums{std::vector<LightSum>(count * groups), std::vector<float>(count)};
            if (count == 0) return sums;
            const size_t batches = (count * groups + kMaxBatchPoints - 1) / kMaxBatchPoints;
            const size_t batchPoints = (count + batches - 1) / batches;
            makeRoom(batchPoints, groups);
            for (size_t first = 0; first < count; first += batchPoints) {
                const size_t size = std::min(batchPoints, count - first);
                startBatch(job.points.subspan(first, size));
                sums.rays +=
                    runBatch(job, uint32_t(size), [&](double done) { progress((first + done * size) / count); });
                courier_.read(buffers_[kBindingSums],
                              std::as_writable_bytes(std::span(&sums.light[first * groups], size * groups)));
                courier_.read(buffers_[kBindingSquares], std::as_writable_bytes(std::span(&sums.squares[first], size)));
            }
            return sums;
        });
    }

private:
    void upload(const TraceScene& scene) {
        const GpuBvh bvh = buildGpuBvh(scene);
        buffers_[kBindingNodes] = courier_.upload(bytesOf(bvh.nodes), "BVH's nodes");
        buffers_[kBindingLeafTriangles] = courier_.upload(bytesOf(bvh.triangles), "BVH's triangles");
#define KILN_UPLOAD_TABLE(slot, Element, name, reader) \
    buffers_[slot] = courier_.upload(bytesOf(scene.tables.name), "scene's " #name);
        KILN_SCENE_TABLES(KILN_UPLOAD_TABLE)
#undef KILN_UPLOAD_TABLE
    }

    void compile(const TraceScene& scene) {
        const std::array features{featuresOf(scene)};
        pipelines_ = &compiled_[features[0]];
        if (pipelines_->direct && pipelines_->paths) return;
        const auto make = [&](std::span<const uint32_t> spirv) {
            return std::make_unique<gpu::ComputePipeline>(
                device_, gpu::ComputePipeline::Description{spirv, kBindingCount, sizeof(Slice), features});
        };
        parallelInvoke([&] { pipelines_->direct = make(kDirectSpirv); },
                       [&] { pipelines_->paths = make(kPathsSpirv); });
    }

    void makeRoom(size_t points, size_t groups) {
        const auto atLeast = [&](uint32_t binding, size_t bytes, std::string_view contents) {
            if (buffers_[binding].size() >= bytes) return;
            buffers_[binding] = {};
            buffers_[binding] = {device_, bytes, contents};
        };
        atLeast(kBindingPoints, points * sizeof(GatherPoint), "points");
        atLeast(kBindingStates, points * sizeof(PointState), "paths");
        atLeast(kBindingSums, points * groups * sizeof(LightSum), "sums");
        atLeast(kBindingSquares, points * sizeof(float), "sums of squares");
        pipelines_->direct->bind(buffers_);
        pipelines_->paths->bind(buffers_);
    }

    void clear(VkCommandBuffer commands, uint32_t binding) const {
        device_.vk().vkCmdFillBuffer(commands, buffers_[binding].handle(), 0, VK_WHOLE_SIZE, 0);
    }

    void startBatch(std::span<const GatherPoint> points) {
        courier_.write(buffers_[kBindingPoints], bytesOf(points));
        device_.run("clearing sums", [&](VkCommandBuffer commands) {
            for (const uint32_t binding : {kBindingStates, kBindingSums, kBindingSquares}) clear(commands, binding);
        });
    }

    // Sweeps over the batch in slices until every point has had all its samples. Returns the rays traced.
    uint64_t runBatch(const GatherJob& job, uint32_t points, const GatherProgress& progress) {
        const TraceScene& scene = rayQuery_->flat();
        Slice slice{scene.tables.constants, scene.opaqueTriangles,
                    cachePageSize_,         job.firstSample,
                    job.sampleCount,        job.seed,
                    job.maxBounces,         job.runLength,
                    uint32_t(job.pass),     job.light,
                    job.reachMetres};
        const bool software = device_.info().kind == gpu::DeviceKind::Software;
        SlicePlanner planner(sliceSeconds_, software ? kMaxStepsInSoftware : kMaxSteps);
        const uint64_t wanted = uint64_t(points) * job.sampleCount;
        uint64_t rays = 0;
        for (uint64_t samples = 0; samples < wanted;
             slice.firstPoint = (slice.firstPoint + slice.pointCount) % points) {
            const SlicePlanner::Plan plan = planner.plan(points);
            slice.pointCount = std::min(plan.points, points - slice.firstPoint);
            slice.steps = plan.steps;
            const Stopwatch clock;
            const Tally tally =
                runSlice(job.pass == GatherPass::Paths ? *pipelines_->paths : *pipelines_->direct, slice);
            planner.observe(tally.steps, clock.seconds());
            rays += tally.rays;
            samples += tally.samples;
            progress(double(samples) / double(wanted));
        }
        return rays;
    }

    Tally runSlice(const gpu::ComputePipeline& pipeline, const Slice& slice) {
        device_.run("gathering light", [&](VkCommandBuffer commands) {
            clear(commands, kBindingTally);
            device_.barrier(commands);
            pipeline.dispatch(commands, bytesOf(std::span(&slice, 1)),
                              (slice.pointCount + kGroupSize - 1) / kGroupSize);
            device_.barrier(commands);
            const VkBufferCopy region{0, 0, sizeof(Tally)};
            device_.vk().vkCmdCopyBuffer(commands, buffers_[kBindingTally].handle(), tallyOnHost_.handle(), 1, &region);
        });
        return *static_cast<const Tally*>(tallyOnHost_.mapped());
    }

    gpu::Device device_;
    gpu::Courier courier_;
    double sliceSeconds_;
    gpu::Buffer tallyOnHost_;
    std::array<gpu::Buffer, kBindingCount> buffers_;
    std::map<uint32_t, Pipelines> compiled_;  // By features, kept from one scene to the next.
    Pipelines* pipelines_ = nullptr;
    std::unique_ptr<EmbreeScene> rayQuery_;
    uint32_t cachePageSize_ = 0;
};

}  // namespace

Result<std::unique_ptr<Gatherer>> makeVulkanGatherer(const VulkanOptions& options) {
    return attempt([&]() -> std::unique_ptr<Gatherer> { return std::make_unique<VulkanGatherer>(options); });
}

}  // namespace kiln
