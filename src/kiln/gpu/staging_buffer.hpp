#pragma once

#include "kiln/gpu/buffer.hpp"
#include "kiln/gpu/scheduler.hpp"

namespace kiln::gpu {

/// Copies to and from device buffers through one host-visible buffer, at most kBytesPerFrame a frame. Each function has
/// finished all of the scheduler's work when it returns, and throws a Failure if it cannot.
class StagingBuffer {
public:
    static constexpr std::size_t kBytesPerFrame = 8 << 20;

    explicit StagingBuffer(Scheduler& scheduler)
        : scheduler_(scheduler), buffer_(scheduler.device(), kBytesPerFrame, "copies", Buffer::Place::Host) {}

    Scheduler& scheduler() const { return scheduler_; }

    Buffer upload(ByteSpan bytes, std::string_view contents);
    void write(const Buffer& to, ByteSpan bytes);
    void read(const Buffer& from, std::span<std::byte> bytes, std::size_t firstByte = 0);

private:
    void copy(const Buffer& from, const Buffer& to, const VkBufferCopy& region);

    Scheduler& scheduler_;
    Buffer buffer_;
};

}  // namespace kiln::gpu
