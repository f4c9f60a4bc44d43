#pragma once

#include <volk.h>

#include "kiln/gpu/device_info.hpp"

namespace kiln::gpu {

/// Throws a Failure that says what went wrong while `doing`, unless `result` is a success.
void check(VkResult result, std::string_view doing);

struct PhysicalDevice {
    VkPhysicalDevice handle = VK_NULL_HANDLE;
    std::uint32_t queueFamily = 0;
    DeviceInfo info;
};

/// Opens the Vulkan loader at run time. Like all of this layer's classes, it throws a Failure.
class Instance {
public:
    explicit Instance(std::function<void(std::string_view)> onValidationMessage = {});
    ~Instance();
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;

    std::vector<PhysicalDevice> physicalDevices() const;

private:
    std::function<void(std::string_view)> onValidationMessage_;
    VkInstance instance_ = VK_NULL_HANDLE;
    VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
};

}  // namespace kiln::gpu
