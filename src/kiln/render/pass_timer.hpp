#pragma once

#include "kiln/gpu/device.hpp"
#include "kiln/render/frame.hpp"

namespace kiln {

/// Timestamps between a frame's passes, in the order of PassTimes. It does nothing unless the options ask for it.
class PassTimer {
public:
    PassTimer(const gpu::Device& device, const RendererOptions& options);

    /// Also collects the frame that last had this slot.
    void beginFrame(VkCommandBuffer commands, size_t slot);
    void endPass(VkCommandBuffer commands);

    /// The slot's frame must have finished.
    void collect(size_t slot);

    const PassTimes& times() const { return times_; }

private:
    const gpu::Device& device_;
    gpu::Owned<VkQueryPool> pool_;
    std::vector<uint32_t> stampsIn_;  // For each slot.
    size_t slot_ = 0;
    PassTimes times_;
};

}  // namespace kiln
