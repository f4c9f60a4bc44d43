#include "kiln/gpu/staging_buffer.hpp"

#include <algorithm>

#include "kiln/core/parallel.hpp"

namespace kiln::gpu {
namespace {

// One core copies more slowly than the bus does.
void copyInParallel(void* to, const void* from, std::size_t bytes) {
    parallelRanges(bytes, 1 << 19, [&](std::size_t begin, std::size_t end) {
        std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, end - begin);
    });
}

}  // namespace

Buffer StagingBuffer::upload(ByteSpan bytes, std::string_view contents) {
    Buffer buffer(scheduler_.device(), bytes.size(), contents);
    write(buffer, bytes);
    return buffer;
}

void StagingBuffer::write(const Buffer& to, ByteSpan bytes) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += kBytesPerFrame) {
        const std::size_t size = std::min(kBytesPerFrame, bytes.size() - offset);
        copyInParallel(buffer_.mapped(), bytes.data() + offset, size);
        copy(buffer_, to, {0, offset, size});
    }
}

void StagingBuffer::read(const Buffer& from, std::span<std::byte> bytes, std::size_t firstByte) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += kBytesPerFrame) {
        const std::size_t size = std::min(kBytesPerFrame, bytes.size() - offset);
        copy(from, buffer_, {firstByte + offset, 0, size});
        copyInParallel(bytes.data() + offset, buffer_.mapped(), size);
    }
}

void StagingBuffer::copy(const Buffer& from, const Buffer& to, const VkBufferCopy& region) {
    const auto record = [&](VkCommandBuffer commands) {
        scheduler_.device().vk().vkCmdCopyBuffer(commands, from.handle(), to.handle(), 1, &region);
    };
    scheduler_.issue(0, record).value();
    scheduler_.finish().value();
}

}  // namespace kiln::gpu
