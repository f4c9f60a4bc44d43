#include "kiln/gpu/compute_pipeline.hpp"

namespace kiln::gpu {
namespace {

constexpr std::string_view kDoing = "building a pipeline";

Owned<VkPipeline> compile(const Device& device, const ComputePipeline::Description& description,
                          VkPipelineLayout layout) {
    const Api& vk = device.vk();
    const Owned<VkShaderModule> shader = device.make(vk.vkCreateShaderModule, vk.vkDestroyShaderModule,
                                                     {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                                      description.spirv.size_bytes(), description.spirv.data()},
                                                     kDoing);
    std::vector<VkSpecializationMapEntry> entries;
    for (std::uint32_t id = 0; id < description.specialisation.size(); ++id) entries.push_back({id, 4 * id, 4});
    const VkSpecializationInfo constants{std::uint32_t(entries.size()), entries.data(),
                                         description.specialisation.size_bytes(), description.specialisation.data()};
    const VkComputePipelineCreateInfo create{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                             .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                                                       VK_SHADER_STAGE_COMPUTE_BIT, shader.get(), "main", &constants},
                                             .layout = layout};
    VkPipeline pipeline = VK_NULL_HANDLE;
    device.check(vk.vkCreateComputePipelines(device.handle(), VK_NULL_HANDLE, 1, &create, nullptr, &pipeline), kDoing);
    return device.own(pipeline, vk.vkDestroyPipeline);
}

}  // namespace

ComputePipeline::ComputePipeline(const Device& device, const Description& description) : device_(device) {
    const Api& vk = device.vk();
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (std::uint32_t i = 0; i < description.bufferCount; ++i) {
        bindings.push_back({i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
    }
    setLayout_ = device.make(
        vk.vkCreateDescriptorSetLayout, vk.vkDestroyDescriptorSetLayout,
        {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, description.bufferCount, bindings.data()},
        kDoing);
    const VkDescriptorPoolSize poolSize{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, description.bufferCount};
    pool_ = device.make(vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool,
                        {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &poolSize}, kDoing);
    VkDescriptorSetLayout setLayout = setLayout_.get();
    const VkDescriptorSetAllocateInfo allocate{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_.get(), 1,
                                               &setLayout};
    device.check(vk.vkAllocateDescriptorSets(device.handle(), &allocate, &set_), kDoing);

    const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, description.pushConstantBytes};
    layout_ = device.make(vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout,
                          {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &setLayout, 1, &push}, kDoing);
    pipeline_ = compile(device, description, layout_.get());
}

void ComputePipeline::bind(std::span<const Buffer> buffers) {
    for (std::uint32_t i = 0; i < buffers.size(); ++i) {
        const VkDescriptorBufferInfo whole{buffers[i].handle(), 0, VK_WHOLE_SIZE};
        const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                         .dstSet = set_,
                                         .dstBinding = i,
                                         .descriptorCount = 1,
                                         .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                         .pBufferInfo = &whole};
        device_.vk().vkUpdateDescriptorSets(device_.handle(), 1, &write, 0, nullptr);
    }
}

void ComputePipeline::dispatch(VkCommandBuffer commands, ByteSpan pushConstants, std::uint32_t groups) const {
    const Api& vk = device_.vk();
    vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.get());
    vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, 1, &set_, 0, nullptr);
    vk.vkCmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, std::uint32_t(pushConstants.size()),
                          pushConstants.data());
    vk.vkCmdDispatch(commands, groups, 1, 1);
}

}  // namespace kiln::gpu
