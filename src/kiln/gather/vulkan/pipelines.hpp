#pragma once

#include <future>

#include "kiln/bake/gatherer.hpp"
#include "kiln/gpu/compute_pipeline.hpp"

namespace kiln {

/// The kHas bits of interface.h.
uint32_t featuresOf(const TraceScene& scene);

/// The gather shaders for scenes with those features. They compile in the background.
class GatherPipelines {
public:
    GatherPipelines(const gpu::Device& device, uint32_t features);

    const std::shared_future<Status>& compiled(GatherPass pass) const { return compiled_[pass == GatherPass::Paths]; }

    /// Once it has compiled.
    gpu::ComputePipeline& operator[](GatherPass pass) const { return *pipelines_[pass == GatherPass::Paths]; }

private:
    std::array<std::unique_ptr<gpu::ComputePipeline>, 2> pipelines_;
    std::array<std::shared_future<Status>, 2> compiled_;  // Last, since destroying these waits for the compiler.
};

}  // namespace kiln
