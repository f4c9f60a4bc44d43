#include "kiln/gpu/buffer.hpp"

#include <algorithm>

namespace kiln::gpu {
namespace {

constexpr std::size_t kStagingBytes = 16 << 20;
constexpr std::size_t kSmallestBuffer = 256;

}  // namespace

Buffer::Buffer(const Device& device, std::size_t bytes, std::string_view contents, Place place)
    : size_(std::max(bytes, kSmallestBuffer)) {
    if (size_ > device.info().maxBufferBytes) {
        refuse("the {} take {} MiB, but a buffer on {} holds {} MiB at most", contents, size_ >> 20, device.info().name,
               device.info().maxBufferBytes >> 20);
    }
    const VolkDeviceTable& vk = device.vk();
    const std::string doing = fmt::format("making room for the {} ({} MiB)", contents, size_ >> 20);
    const VkBufferCreateInfo create{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                    .size = size_,
                                    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                             VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    buffer_ = device.make(vk.vkCreateBuffer, vk.vkDestroyBuffer, create, doing);

    VkMemoryRequirements needs;
    vk.vkGetBufferMemoryRequirements(device.handle(), handle(), &needs);
    const bool onHost = place == Place::Host;
    const VkMemoryPropertyFlags required =
        onHost ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
    const VkMemoryPropertyFlags wished =
        onHost ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    std::optional<std::uint32_t> type = device.memoryType(needs.memoryTypeBits, required | wished);
    if (!type) type = device.memoryType(needs.memoryTypeBits, required);
    if (!type) refuse("{} has no kind of memory for the {}", device.info().name, contents);

    memory_ = device.make(vk.vkAllocateMemory, vk.vkFreeMemory,
                          {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, *type}, doing);
    check(vk.vkBindBufferMemory(device.handle(), handle(), memory_.get(), 0), doing);
    if (onHost) check(vk.vkMapMemory(device.handle(), memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped_), doing);
}

Courier::Courier(Device& device) : device_(device), staging_(device, kStagingBytes, "copies", Buffer::Place::Host) {}

Buffer Courier::upload(ByteSpan bytes, std::string_view contents) {
    Buffer buffer(device_, bytes.size(), contents);
    write(buffer, bytes);
    return buffer;
}

void Courier::write(const Buffer& to, ByteSpan bytes) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += kStagingBytes) {
        const std::size_t size = std::min(kStagingBytes, bytes.size() - offset);
        std::memcpy(staging_.mapped(), bytes.data() + offset, size);
        copy(staging_, to, {0, offset, size});
    }
}

void Courier::read(const Buffer& from, std::span<std::byte> bytes) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += kStagingBytes) {
        const std::size_t size = std::min(kStagingBytes, bytes.size() - offset);
        copy(from, staging_, {offset, 0, size});
        std::memcpy(bytes.data() + offset, staging_.mapped(), size);
    }
}

void Courier::copy(const Buffer& from, const Buffer& to, const VkBufferCopy& region) {
    device_.run("copying", [&](VkCommandBuffer commands) {
        device_.vk().vkCmdCopyBuffer(commands, from.handle(), to.handle(), 1, &region);
    });
}

}  // namespace kiln::gpu
