// Stands in for this layer in a build without Vulkan.
#include "kiln/gpu/device_info.hpp"

namespace kiln::gpu {

bool isBuiltIn() { return false; }
Result<std::vector<DeviceInfo>> listDevices() { return fail(ErrorKind::Device, "this build of Kiln has no Vulkan"); }

}  // namespace kiln::gpu
