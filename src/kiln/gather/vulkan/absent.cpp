// Stands in for this layer in a build without Vulkan.
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"

namespace kiln {

Result<std::unique_ptr<Gatherer>> makeVulkanGatherer(const gpu::DeviceOptions& /*device*/,
                                                     const VulkanOptions& /*options*/) {
    return gpu::listDevices().error();
}

Result<std::unique_ptr<Gatherer>> makeVulkanGathererOn(const gpu::HostDevice& /*host*/,
                                                       const VulkanOptions& /*options*/) {
    return gpu::listDevices().error();
}

}  // namespace kiln
