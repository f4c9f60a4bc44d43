#include "kiln/gpu/api.hpp"

#include <fmt/core.h>

#include "kiln/gpu/device_info.hpp"
#include "kiln/platform/platform.hpp"

namespace kiln::gpu {

void Api::loadInstance(PFN_vkGetInstanceProcAddr find, VkInstance instance) {
#define KILN_LOAD_FUNCTION(name) name = reinterpret_cast<PFN_##name>(find(instance, #name));
    KILN_INSTANCE_FUNCTIONS(KILN_LOAD_FUNCTION)
#undef KILN_LOAD_FUNCTION
}

void Api::loadDevice(VkDevice device) {
#define KILN_LOAD_FUNCTION(name) name = reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device, #name));
    KILN_DEVICE_FUNCTIONS(KILN_LOAD_FUNCTION)
#undef KILN_LOAD_FUNCTION
}

bool isBuiltIn() { return true; }

PFN_vkGetInstanceProcAddr openLoader() {
    static void* const kEntry = []() -> void* {
        for (const char* name :
             {"libvulkan.so.1", "libvulkan.so", "vulkan-1.dll", "libvulkan.1.dylib",
              "/opt/homebrew/lib/libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib", "libMoltenVK.dylib"}) {
            if (std::string problem; void* library = platform::openLibrary(name, problem))
                return platform::findSymbol(library, "vkGetInstanceProcAddr");
        }
        return nullptr;
    }();
    return reinterpret_cast<PFN_vkGetInstanceProcAddr>(kEntry);
}

std::string describe(VkResult result) {
    switch (result) {
        case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of host memory";
        case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of device memory";
        case VK_ERROR_INITIALIZATION_FAILED: return "the driver failed to start";
        case VK_ERROR_DEVICE_LOST: return "the device was lost";
        case VK_ERROR_LAYER_NOT_PRESENT: return "the validation layer is not installed";
        case VK_ERROR_TOO_MANY_OBJECTS: return "too many allocations";
        case VK_ERROR_INCOMPATIBLE_DRIVER: return "no Vulkan driver is installed";
        default: return fmt::format("Vulkan error {}", int(result));
    }
}

}  // namespace kiln::gpu
