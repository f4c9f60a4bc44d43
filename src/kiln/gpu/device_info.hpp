#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kiln/core/result.hpp"

namespace kiln::gpu {

/// In order of preference.
enum class DeviceKind { Discrete, Integrated, Virtual, Software };

/// Whether a driver offers ray-tracing pipelines, and what they run on.
enum class RayTracing { None, Emulated, Hardware };

struct DeviceInfo {
    std::string name;
    std::string driver;
    std::string vulkanVersion;
    DeviceKind kind = DeviceKind::Software;
    std::uint64_t memoryBytes = 0;
    std::uint64_t maxBufferBytes = 0;
    std::uint32_t maxImageSide = 0, maxImageLayers = 0;
    bool draws = false;   ///< It has a queue for graphics too.
    std::string problem;  ///< Why Kiln cannot use it. Empty if it can.
    RayTracing rayTracing = RayTracing::None;
};

/// False in a build without Vulkan.
bool isBuiltIn();

/// Every Vulkan device, in the loader's order. Fails, saying why, where there is no Vulkan library or driver.
Result<std::vector<DeviceInfo>> listDevices();

struct DeviceOptions {
    std::optional<std::size_t> index;  ///< Into listDevices(). Unset takes the best that can be used.
    bool allowSoftware = true;

    /// If set, the Khronos validation layer must be installed, and its warnings and errors come here.
    std::function<void(std::string_view)> onValidationMessage;

    bool mustDraw = false;

    /// The instance extensions that a window needs. With any, the device gets swapchains too.
    std::vector<const char*> windowExtensions;
};

}  // namespace kiln::gpu
