#include "toy_engine.hpp"

#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

void check(VkResult result) {
    if (result < VK_SUCCESS) throw std::runtime_error("the engine met Vulkan error " + std::to_string(result));
}

VkPhysicalDeviceProperties propertiesOf(VkPhysicalDevice device) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device, &properties);
    return properties;
}

}  // namespace

ToyEngine::ToyEngine() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo create{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &application};
    check(vkCreateInstance(&create, nullptr, &host_.instance));
    host_.getInstanceProcAddr = vkGetInstanceProcAddr;
    openDevice();
    makeCommandBuffers();
}

ToyEngine::~ToyEngine() {
    vkDestroyQueryPool(host_.device, timestamps_, nullptr);
    vkDestroyCommandPool(host_.device, pool_, nullptr);
    vkDestroyDevice(host_.device, nullptr);
    vkDestroyInstance(host_.instance, nullptr);
}

VkCommandBuffer ToyEngine::beginFrame() {
    frameBegan_ = std::chrono::steady_clock::now();
    submit(stamps_[0]);
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands_, &begin));
    return commands_;
}

double ToyEngine::endFrame() {
    check(vkEndCommandBuffer(commands_));
    submit(commands_);
    submit(stamps_[1]);
    check(vkQueueWaitIdle(host_.queue));
    std::array<uint64_t, 2> ticks{};
    check(vkGetQueryPoolResults(host_.device, timestamps_, 0, 2, sizeof(ticks), ticks.data(), sizeof(ticks[0]),
                                VK_QUERY_RESULT_64_BIT));
    std::this_thread::sleep_until(frameBegan_ + std::chrono::microseconds(1'000'000 / 60));
    return double(ticks[1] - ticks[0]) * nanosecondsPerTick_ / 1e6;
}

void ToyEngine::openDevice() {
    uint32_t count = 16;
    std::vector<VkPhysicalDevice> devices(count);
    check(vkEnumeratePhysicalDevices(host_.instance, &count, devices.data()));
    if (count == 0) throw std::runtime_error("the engine finds no Vulkan device");
    host_.physicalDevice = devices[0];
    for (uint32_t i = 0; i < count; ++i) {
        if (propertiesOf(devices[i]).deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
            host_.physicalDevice = devices[i];
    }
    nanosecondsPerTick_ = propertiesOf(host_.physicalDevice).limits.timestampPeriod;

    std::vector<VkQueueFamilyProperties> families(count = 16);
    vkGetPhysicalDeviceQueueFamilyProperties(host_.physicalDevice, &count, families.data());
    constexpr VkQueueFlags kWork = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    while ((families.at(host_.queueFamily).queueFlags & kWork) != kWork) ++host_.queueFamily;

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, host_.queueFamily, 1, &priority};
    // The one feature that Kiln asks of its host.
    const VkPhysicalDeviceVulkan12Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                    .scalarBlockLayout = VK_TRUE};
    const VkDeviceCreateInfo create{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queue};
    check(vkCreateDevice(host_.physicalDevice, &create, nullptr, &host_.device));
    vkGetDeviceQueue(host_.device, host_.queueFamily, 0, &host_.queue);
}

void ToyEngine::makeCommandBuffers() {
    const VkQueryPoolCreateInfo queries{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP,
                                        2};
    check(vkCreateQueryPool(host_.device, &queries, nullptr, &timestamps_));
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, host_.queueFamily};
    check(vkCreateCommandPool(host_.device, &pool, nullptr, &pool_));
    const VkCommandBufferAllocateInfo allocate{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                               VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    for (VkCommandBuffer* each : {&commands_, &stamps_.front(), &stamps_.back()})
        check(vkAllocateCommandBuffers(host_.device, &allocate, each));
    for (uint32_t i = 0; i < 2; ++i) {
        const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        check(vkBeginCommandBuffer(stamps_[i], &begin));
        vkCmdResetQueryPool(stamps_[i], timestamps_, i, 1);
        vkCmdWriteTimestamp(stamps_[i], VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_, i);
        check(vkEndCommandBuffer(stamps_[i]));
    }
}

void ToyEngine::submit(VkCommandBuffer commands) const {
    const VkSubmitInfo submission{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(vkQueueSubmit(host_.queue, 1, &submission, VK_NULL_HANDLE));
}
