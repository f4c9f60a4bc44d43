#pragma once

#include "kiln/gather/gather_job.hpp"
#include "kiln/gather/vulkan/interface.h"
#include "kiln/gpu/acceleration_structure.hpp"
#include "kiln/gpu/descriptors.hpp"
#include "kiln/trace/trace_scene.hpp"

namespace kiln {

/// The compressed wide BVH of builtin_traversal.glsl. Node 0 is the root, even of an empty scene.
struct GpuBvh {
    std::vector<kernel::BvhNode> nodes;
    std::vector<kernel::LeafTriangle> triangles;
};

/// Throws a Failure if Embree's builder does.
GpuBvh buildGpuBvh(const TraceScene& scene);

/// The buffers that the gather shaders bind, kept within a budget. Each function may throw a Failure.
class DeviceTables {
public:
    DeviceTables(const gpu::Device& device, gpu::StagingBuffer& staging, uint64_t budgetBytes)
        : device_(device), staging_(staging), budgetBytes_(budgetBytes) {}

    const gpu::Buffer& operator[](uint32_t binding) const { return buffers_.at(binding); }

    void bindTo(gpu::DescriptorSet& set) const;

    /// Frees all that was here before. On a device that traces rays, `bvh` is empty and the driver builds its own.
    void setScene(const TraceScene& scene, const GpuBvh& bvh);
    void setCache(const RadianceCache& cache);

    /// Makes room for a tile of `job`, and returns how many points it holds. Unless it is to be `frugal`, a small job
    /// gets all the room that it can use.
    size_t makeRoom(const GatherJob& job, uint32_t blocksEach, bool frugal);

    DeviceLimits limits(const SceneSize& size, bool driversBvh) const;

    /// The peaks since setScene, with `frames` left empty. May be called on any thread.
    GatherStatistics statistics() const;

private:
    uint64_t alwaysAllowedBytes() const;
    void buildDriversBvh(const TraceScene& scene);
    void upload(uint32_t binding, ByteSpan bytes, std::string_view contents);
    void freeFrom(uint32_t binding);
    uint64_t bytesIn(uint32_t firstBinding, uint32_t endBinding) const;
    void checkRoomFor(uint64_t bytes, std::string_view contents) const;
    void recordPeaks(bool ofTexels);

    const gpu::Device& device_;
    gpu::StagingBuffer& staging_;
    uint64_t budgetBytes_;
    std::array<gpu::Buffer, kernel::kBindingCount> buffers_;
    gpu::AccelerationStructure driverBvh_;

    kernel::SceneConstants groups_{};
    mutable std::mutex mutex_;
    GatherStatistics peaks_;
};

}  // namespace kiln
