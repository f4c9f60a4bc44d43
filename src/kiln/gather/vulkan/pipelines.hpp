#pragma once

#include <future>

#include "kiln/gather/gather_job.hpp"
#include "kiln/gather/vulkan/interface.h"
#include "kiln/gpu/ray_pipeline.hpp"

namespace kiln {

/// The kHas bits of interface.h.
uint32_t featuresOf(const TraceScene& scene);

/// The gather shaders for scenes with the given features. They compile in the background. On a device that traces rays,
/// they leave traversal to the driver.
class GatherPipelines {
public:
    GatherPipelines(const gpu::Device& device, uint32_t features);

    const std::shared_future<Status>& compiled(GatherPass pass) const { return compiled_[pass == GatherPass::Paths]; }

    // Call these only once the pass has compiled.
    gpu::DescriptorSet makeSet(GatherPass pass, gpu::StagingBuffer& staging) const;

    /// Paths go on persistent threads, of which there are at most `maxInvocations`.
    void launch(VkCommandBuffer commands, const gpu::DescriptorSet& set, const kernel::DispatchConstants& job,
                uint32_t maxInvocations) const;

private:
    void compile(const gpu::Device& device, uint32_t features, bool paths);

    std::array<std::unique_ptr<gpu::ComputePipeline>, 2> builtin_;
    std::array<std::unique_ptr<gpu::RayPipeline>, 2> vendor_;
    std::array<std::shared_future<Status>, 2> compiled_;  // Last, since destroying these waits for the compiler.
};

/// Runs add_blocks.comp.
class BlockAdder {
public:
    explicit BlockAdder(const gpu::Device& device);

    gpu::DescriptorSet makeSet(const gpu::Buffer& values) const;

    /// Each block has `stride` floats. The points' totals go after those of all blocks.
    void add(VkCommandBuffer commands, const gpu::DescriptorSet& set, uint32_t points, uint32_t blocksEach,
             uint32_t stride) const;

private:
    gpu::ComputePipeline pipeline_;
};

}  // namespace kiln
