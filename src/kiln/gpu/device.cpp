#include "kiln/gpu/device.hpp"

#include <algorithm>

namespace kiln::gpu {
namespace {

constexpr std::uint64_t kLongestWaitNanoseconds = 30'000'000'000;

PhysicalDevice choose(const std::vector<PhysicalDevice>& devices, const DeviceOptions& options) {
    if (devices.empty()) refuse("Vulkan finds no device");
    if (options.index && *options.index >= devices.size()) {
        refuse("there is no gpu:{}; the last is gpu:{}", *options.index, devices.size() - 1);
    }
    const auto rank = [](const PhysicalDevice& d) { return std::pair(!d.info.problem.empty(), d.info.kind); };
    const PhysicalDevice& device =
        options.index ? devices[*options.index]
                      : *std::min_element(devices.begin(), devices.end(),
                                          [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    if (!device.info.problem.empty()) refuse("{} cannot be used: {}", device.info.name, device.info.problem);
    if (device.info.kind == DeviceKind::Software && !options.allowSoftware) {
        refuse("the only usable Vulkan device, {}, is a software driver", device.info.name);
    }
    return device;
}

}  // namespace

Device::Device(const DeviceOptions& options)
    : instance_(options.onValidationMessage), physical_(choose(instance_.physicalDevices(), options)) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = physical_.queueFamily,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkPhysicalDeviceVulkan12Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                    .scalarBlockLayout = VK_TRUE};
    const VkDeviceCreateInfo create{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .pNext = &features,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue};
    VkDevice device = VK_NULL_HANDLE;
    check(vkCreateDevice(physical_.handle, &create, nullptr, &device), "opening " + info().name);
    volkLoadDeviceTable(&vk_, device);
    device_ = {device, [destroy = vk_.vkDestroyDevice](VkDevice opened) { destroy(opened, nullptr); }};
    vk_.vkGetDeviceQueue(device, physical_.queueFamily, 0, &queue_);

    pool_ =
        make(vk_.vkCreateCommandPool, vk_.vkDestroyCommandPool,
             {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, physical_.queueFamily}, "making a command pool");
    const VkCommandBufferAllocateInfo allocate{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_.get(),
                                               VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    check(vk_.vkAllocateCommandBuffers(device, &allocate, &commands_), "making a command buffer");
    fence_ = make(vk_.vkCreateFence, vk_.vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "making a fence");
}

std::optional<std::uint32_t> Device::memoryType(std::uint32_t allowed, VkMemoryPropertyFlags flags) const {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical_.handle, &memory);
    for (std::uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
        if ((allowed >> i & 1) && (memory.memoryTypes[i].propertyFlags & flags) == flags) return i;
    }
    return std::nullopt;
}

void Device::barrier(VkCommandBuffer commands) const {
    constexpr VkPipelineStageFlags kStages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    constexpr VkAccessFlags kWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    constexpr VkAccessFlags kReads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_HOST_READ_BIT;
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kWrites, kWrites | kReads};
    vk_.vkCmdPipelineBarrier(commands, kStages, kStages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, nullptr, 0,
                             nullptr);
}

void Device::run(std::string_view doing, const std::function<void(VkCommandBuffer)>& record) {
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                         VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(vk_.vkResetCommandPool(handle(), pool_.get(), 0), doing);
    check(vk_.vkBeginCommandBuffer(commands_, &begin), doing);
    record(commands_);
    barrier(commands_);
    check(vk_.vkEndCommandBuffer(commands_), doing);

    const VkSubmitInfo submit{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
    VkFence fence = fence_.get();
    check(vk_.vkResetFences(handle(), 1, &fence), doing);
    check(vk_.vkQueueSubmit(queue_, 1, &submit, fence), doing);
    check(vk_.vkWaitForFences(handle(), 1, &fence, VK_TRUE, kLongestWaitNanoseconds), doing);
}

}  // namespace kiln::gpu
