#pragma once

#include "kiln/gpu/buffer.hpp"

namespace kiln::gpu {

/// A compute shader whose bindings are storage buffers, numbered from 0.
class ComputePipeline {
public:
    struct Description {
        std::span<const std::uint32_t> spirv;
        std::uint32_t bufferCount = 0;
        std::uint32_t pushConstantBytes = 0;
        std::span<const std::uint32_t> specialisation;  ///< Constant i has the id i.
    };

    ComputePipeline(const Device& device, const Description& description);

    /// Not while a dispatch is under way.
    void bind(std::span<const Buffer> buffers);

    void dispatch(VkCommandBuffer commands, ByteSpan pushConstants, std::uint32_t groups) const;

private:
    const Device& device_;
    Owned<VkDescriptorSetLayout> setLayout_;
    Owned<VkDescriptorPool> pool_;
    VkDescriptorSet set_ = VK_NULL_HANDLE;
    Owned<VkPipelineLayout> layout_;
    Owned<VkPipeline> pipeline_;
};

}  // namespace kiln::gpu
