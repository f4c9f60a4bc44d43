#pragma once

#include "kiln/gpu/descriptors.hpp"

namespace kiln::gpu {

using Spirv = std::span<const std::uint32_t>;

Owned<VkShaderModule> makeShader(const Device& device, Spirv spirv);

/// Constant i has the id i. The values must outlive this.
struct Specialisation {
    explicit Specialisation(std::span<const std::uint32_t> values);
    Specialisation(const Specialisation&) = delete;
    Specialisation& operator=(const Specialisation&) = delete;

    std::vector<VkSpecializationMapEntry> entries;
    VkSpecializationInfo info;
};

/// A compute shader with one set of descriptors.
class ComputePipeline {
public:
    struct Description {
        Spirv spirv;
        std::vector<VkDescriptorType> bindings;
        std::uint32_t pushConstantBytes = 0;
        std::span<const std::uint32_t> specialisation;  ///< Constant i has the id i.
    };

    ComputePipeline(const Device& device, const Description& description);

    DescriptorSet makeSet() const { return {device_, setLayout_}; }

    void dispatch(VkCommandBuffer commands, const DescriptorSet& set, ByteSpan pushConstants, std::uint32_t columns,
                  std::uint32_t rows = 1) const;

private:
    const Device& device_;
    SetLayout setLayout_;
    PipelineLayout layout_;
    Owned<VkPipeline> pipeline_;
};

}  // namespace kiln::gpu
