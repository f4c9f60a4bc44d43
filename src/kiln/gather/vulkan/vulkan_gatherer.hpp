#pragma once

#include "kiln/bake/gatherer.hpp"
#include "kiln/gpu/device_info.hpp"

namespace kiln {

struct VulkanOptions {
    gpu::DeviceOptions device;

    /// How long one fenced submission should take: far below a driver's watchdog. The result does not depend on it.
    double sliceSeconds = 0.05;
};

/// Gathers in compute shaders on any Vulkan 1.2 device. Fails, saying why, if there is none to use.
Result<std::unique_ptr<Gatherer>> makeVulkanGatherer(const VulkanOptions& options = {});

}  // namespace kiln
