#include "kiln/gather/vulkan/pipelines.hpp"

namespace kiln {
namespace {

using namespace kernel;

static_assert(sizeof(BvhNode) == 80 && sizeof(LeafTriangle) == 48 && sizeof(DispatchConstants) == 128);

constexpr uint32_t kDirect[] =
#include "direct.comp.inc"
    ;
constexpr uint32_t kPaths[] =
#include "paths.comp.inc"
    ;
constexpr uint32_t kAddBlocks[] =
#include "add_blocks.comp.inc"
    ;
constexpr uint32_t kVendorDirect[] =
#include "direct.rgen.inc"
    ;
constexpr uint32_t kVendorPaths[] =
#include "paths.rgen.inc"
    ;
constexpr uint32_t kMiss[] =
#include "nothing.rmiss.inc"
    ;
constexpr uint32_t kClosestHit[] =
#include "closest.rchit.inc"
    ;
constexpr uint32_t kAnyHit[] =
#include "candidate.rahit.inc"
    ;

uint32_t workgroupsFor(uint32_t invocations) { return (invocations + kWorkgroupSize - 1) / kWorkgroupSize; }

}  // namespace

uint32_t featuresOf(const TraceScene& scene) {
    const SceneConstants& c = scene.tables.constants;
    const bool translucent = std::ranges::any_of(
        scene.tables.materials, [](const PackedMaterial& m) { return m.flags & kMaterialTranslucent; });
    const bool areaLights =
        std::ranges::any_of(scene.tables.lights, [](const PackedLight& l) { return l.type >= kLightRectangle; });
    return (c.sunCount > 0 ? kHasSuns : 0) | (c.lightNodeCount > 0 ? kHasLightTree : 0) |
           (c.emitterCount > 0 ? kHasEmitters : 0) | (c.skyWidth > 0 ? kHasSkyPicture : 0) |
           (c.tracedTriangles > scene.opaqueTriangles ? kHasNonOpaque : 0) | (translucent ? kHasTranslucent : 0) |
           (c.sumCount > 1 ? kHasGroups : 0) | (c.hasTransmission ? kHasTransmission : 0) |
           (c.portalCount > 0 ? kHasPortals : 0) | (areaLights ? kHasAreaLights : 0) |
           (scene.hasInstances() ? kHasInstances : 0);
}

GatherPipelines::GatherPipelines(const gpu::Device& device, uint32_t features) {
    for (const bool paths : {false, true}) {
        compiled_[paths] = std::async(std::launch::async, [this, &device, features, paths] {
            return attempt([&] { compile(device, features, paths); });
        });
    }
}

gpu::DescriptorSet GatherPipelines::makeSet(GatherPass pass, gpu::StagingBuffer& staging) const {
    const bool paths = pass == GatherPass::Paths;
    return vendor_[paths] ? vendor_[paths]->makeSet(staging) : builtin_[paths]->makeSet();
}

void GatherPipelines::launch(VkCommandBuffer commands, const gpu::DescriptorSet& set, const DispatchConstants& job,
                             uint32_t maxInvocations) const {
    const bool paths = job.pass == kPassPaths;
    if (vendor_[paths]) return vendor_[paths]->launch(commands, set, bytesOfOne(job), job.blockCount);
    builtin_[paths]->dispatch(commands, set, bytesOfOne(job),
                              workgroupsFor(paths ? std::min(job.blockCount, maxInvocations) : job.blockCount));
}

void GatherPipelines::compile(const gpu::Device& device, uint32_t features, bool paths) {
    using gpu::Spirv;
    gpu::ComputePipeline::Description description{paths ? Spirv(kPaths) : kDirect,
                                                  std::vector(kBindingCount, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER),
                                                  sizeof(DispatchConstants), features};
    if (!device.tracesRays()) {
        builtin_[paths] = std::make_unique<gpu::ComputePipeline>(device, description);
        return;
    }
    description.spirv = paths ? Spirv(kVendorPaths) : kVendorDirect;
    description.bindings[kBindingNodes] = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    vendor_[paths] = std::make_unique<gpu::RayPipeline>(device, description,
                                                        gpu::RayPipeline::HitShaders{kMiss, kClosestHit, kAnyHit});
}

BlockAdder::BlockAdder(const gpu::Device& device)
    : pipeline_(device, {kAddBlocks, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}, sizeof(glm::uvec3)}) {}

gpu::DescriptorSet BlockAdder::makeSet(const gpu::Buffer& values) const {
    gpu::DescriptorSet set = pipeline_.makeSet();
    set.setBuffer(0, values);
    return set;
}

void BlockAdder::add(VkCommandBuffer commands, const gpu::DescriptorSet& set, uint32_t points, uint32_t blocksEach,
                     uint32_t stride) const {
    pipeline_.dispatch(commands, set, bytesOfOne(glm::uvec3(points, blocksEach, stride)), workgroupsFor(points));
}

}  // namespace kiln
