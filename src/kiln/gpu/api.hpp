// Vulkan's functions, in a table for each device. Kiln defines no global of Vulkan's, so a host may link the loader or
// use a meta-loader of its own.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string>

// clang-format off
#define KILN_INSTANCE_FUNCTIONS(F) \
    F(vkCreateDebugUtilsMessengerEXT) F(vkCreateDevice) F(vkDestroyDebugUtilsMessengerEXT) F(vkDestroyInstance) \
    F(vkDestroySurfaceKHR) F(vkEnumerateDeviceExtensionProperties) F(vkEnumeratePhysicalDevices) \
    F(vkGetDeviceProcAddr) F(vkGetPhysicalDeviceFeatures2) \
    F(vkGetPhysicalDeviceMemoryProperties) F(vkGetPhysicalDeviceProperties) F(vkGetPhysicalDeviceProperties2) \
    F(vkGetPhysicalDeviceQueueFamilyProperties) F(vkGetPhysicalDeviceSurfaceCapabilitiesKHR) \
    F(vkGetPhysicalDeviceSurfaceFormatsKHR) F(vkGetPhysicalDeviceSurfaceSupportKHR)

#define KILN_DEVICE_FUNCTIONS(F) \
    F(vkAcquireNextImageKHR) F(vkAllocateCommandBuffers) F(vkAllocateDescriptorSets) F(vkAllocateMemory) \
    F(vkBeginCommandBuffer) F(vkBindBufferMemory) F(vkBindImageMemory) F(vkCmdBeginRenderPass) \
    F(vkCmdBindDescriptorSets) F(vkCmdBindIndexBuffer) F(vkCmdBindPipeline) F(vkCmdBlitImage) F(vkCmdCopyBuffer) \
    F(vkCmdCopyBufferToImage) F(vkCmdCopyImageToBuffer) F(vkCmdDispatch) F(vkCmdDraw) F(vkCmdDrawIndexed) \
    F(vkCmdEndRenderPass) F(vkCmdFillBuffer) F(vkCmdPipelineBarrier) F(vkCmdPushConstants) F(vkCmdResetQueryPool) \
    F(vkCmdSetScissor) F(vkCmdSetViewport) F(vkCmdWriteTimestamp) F(vkCreateBuffer) F(vkCreateCommandPool) \
    F(vkCreateComputePipelines) F(vkCreateDescriptorPool) F(vkCreateDescriptorSetLayout) F(vkCreateFence) \
    F(vkCreateFramebuffer) F(vkCreateGraphicsPipelines) F(vkCreateImage) F(vkCreateImageView) \
    F(vkCreatePipelineLayout) F(vkCreateQueryPool) F(vkCreateRenderPass) F(vkCreateSampler) F(vkCreateSemaphore) \
    F(vkCreateShaderModule) F(vkCreateSwapchainKHR) F(vkDestroyBuffer) F(vkDestroyCommandPool) \
    F(vkDestroyDescriptorPool) F(vkDestroyDescriptorSetLayout) F(vkDestroyDevice) F(vkDestroyFence) \
    F(vkDestroyFramebuffer) F(vkDestroyImage) F(vkDestroyImageView) F(vkDestroyPipeline) F(vkDestroyPipelineLayout) \
    F(vkDestroyQueryPool) F(vkDestroyRenderPass) F(vkDestroySampler) F(vkDestroySemaphore) F(vkDestroyShaderModule) \
    F(vkDestroySwapchainKHR) F(vkEndCommandBuffer) F(vkFreeMemory) F(vkGetBufferMemoryRequirements) \
    F(vkGetDeviceQueue) F(vkGetFenceStatus) F(vkGetImageMemoryRequirements) F(vkGetQueryPoolResults) \
    F(vkGetSwapchainImagesKHR) F(vkMapMemory) F(vkQueuePresentKHR) F(vkQueueSubmit) F(vkQueueWaitIdle) \
    F(vkResetCommandPool) F(vkResetFences) F(vkUpdateDescriptorSets) F(vkWaitForFences) \
    F(vkCmdBuildAccelerationStructuresKHR) F(vkCmdTraceRaysKHR) F(vkCreateAccelerationStructureKHR) \
    F(vkCreateRayTracingPipelinesKHR) F(vkDestroyAccelerationStructureKHR) F(vkGetAccelerationStructureBuildSizesKHR) \
    F(vkGetAccelerationStructureDeviceAddressKHR) F(vkGetBufferDeviceAddress) F(vkGetRayTracingShaderGroupHandlesKHR)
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
