// Vulkan's functions, in a table for each device. Kiln defines no global of Vulkan's, so a host may link the loader or
// use a meta-loader of its own.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string>

// clang-format off
#define KILN_INSTANCE_FUNCTIONS(F) \
    F(vkCreateDebugUtilsMessengerEXT) F(vkCreateDevice) F(vkDestroyDebugUtilsMessengerEXT) F(vkDestroyInstance) \
    F(vkEnumeratePhysicalDevices) F(vkGetDeviceProcAddr) F(vkGetPhysicalDeviceFeatures2) \
    F(vkGetPhysicalDeviceMemoryProperties) F(vkGetPhysicalDeviceProperties) F(vkGetPhysicalDeviceProperties2) \
    F(vkGetPhysicalDeviceQueueFamilyProperties)

#define KILN_DEVICE_FUNCTIONS(F) \
    F(vkAllocateCommandBuffers) F(vkAllocateDescriptorSets) F(vkAllocateMemory) F(vkBeginCommandBuffer) \
    F(vkBindBufferMemory) F(vkCmdBindDescriptorSets) F(vkCmdBindPipeline) F(vkCmdCopyBuffer) F(vkCmdDispatch) \
    F(vkCmdFillBuffer) F(vkCmdPipelineBarrier) F(vkCmdPushConstants) F(vkCreateBuffer) F(vkCreateCommandPool) \
    F(vkCreateComputePipelines) F(vkCreateDescriptorPool) F(vkCreateDescriptorSetLayout) F(vkCreateFence) \
    F(vkCreatePipelineLayout) F(vkCreateShaderModule) F(vkDestroyBuffer) F(vkDestroyCommandPool) \
    F(vkDestroyDescriptorPool) F(vkDestroyDescriptorSetLayout) F(vkDestroyDevice) F(vkDestroyFence) \
    F(vkDestroyPipeline) F(vkDestroyPipelineLayout) F(vkDestroyShaderModule) F(vkEndCommandBuffer) F(vkFreeMemory) \
    F(vkGetBufferMemoryRequirements) F(vkGetDeviceQueue) F(vkGetFenceStatus) F(vkMapMemory) F(vkQueueSubmit) \
    F(vkResetCommandPool) F(vkResetFences) F(vkUpdateDescriptorSets) F(vkWaitForFences)
// clang-format on

namespace kiln::gpu {

struct Api {
#define KILN_DECLARE_FUNCTION(name) PFN_##name name = nullptr;
    KILN_INSTANCE_FUNCTIONS(KILN_DECLARE_FUNCTION)
    KILN_DEVICE_FUNCTIONS(KILN_DECLARE_FUNCTION)
#undef KILN_DECLARE_FUNCTION

    void loadInstance(PFN_vkGetInstanceProcAddr find, VkInstance instance);
    void loadDevice(VkDevice device);
};

/// Opens the system's Vulkan loader, once. Null if there is none.
PFN_vkGetInstanceProcAddr openLoader();

/// Such as "out of device memory".
std::string describe(VkResult result);

}  // namespace kiln::gpu
