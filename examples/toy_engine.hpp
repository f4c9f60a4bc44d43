#pragma once

#include <array>
#include <chrono>

#include "kiln/gpu/host_device.hpp"

/// As little of an engine as it takes to host Kiln: its own Vulkan device, and 60 frames a second that show nothing
/// but time their queue. It throws std::runtime_error.
class ToyEngine {
public:
    ToyEngine();
    ~ToyEngine();
    ToyEngine(const ToyEngine&) = delete;
    ToyEngine& operator=(const ToyEngine&) = delete;

    const kiln::gpu::HostDevice& device() const { return host_; }

    /// Returns the frame's command buffer.
    VkCommandBuffer beginFrame();

    /// Submits it, and waits for the queue and then for the next frame's turn. Returns the milliseconds that the GPU
    /// spent on all that was submitted since beginFrame.
    double endFrame();

private:
    void openDevice();
    void makeCommandBuffers();
    void submit(VkCommandBuffer commands) const;

    kiln::gpu::HostDevice host_;
    VkCommandPool pool_ = VK_NULL_HANDLE;
    VkQueryPool timestamps_ = VK_NULL_HANDLE;
    std::array<VkCommandBuffer, 2> stamps_{};
    VkCommandBuffer commands_ = VK_NULL_HANDLE;
    float nanosecondsPerTick_ = 0;
    std::chrono::steady_clock::time_point frameBegan_;
};
