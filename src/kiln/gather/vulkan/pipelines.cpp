#include "kiln/gather/vulkan/pipelines.hpp"

#include "kiln/gather/vulkan/interface.h"

namespace kiln {
namespace {

using namespace kernel;

static_assert(sizeof(BvhNode) == 64 && sizeof(LeafTriangle) == 48 && sizeof(Slice) == 120);

constexpr uint32_t kDirectSpirv[] =
#include "direct.comp.inc"
    ;
constexpr uint32_t kPathsSpirv[] =
#include "paths.comp.inc"
    ;

}  // namespace

uint32_t featuresOf(const TraceScene& scene) {
    const SceneConstants& c = scene.tables.constants;
    const bool translucent = std::any_of(scene.tables.materials.begin(), scene.tables.materials.end(),
                                         [](const PackedMaterial& m) { return m.flags & kMaterialTranslucent; });
    return (c.sunCount > 0 ? kHasSuns : 0) | (c.lightNodeCount > 0 ? kHasLightTree : 0) |
           (c.emitterCount > 0 ? kHasEmitters : 0) | (c.skyWidth > 0 ? kHasSkyPicture : 0) |
           (c.tracedTriangles > scene.opaqueTriangles ? kHasPorous : 0) | (translucent ? kHasTranslucent : 0) |
           (c.sumCount > 1 ? kHasGroups : 0);
}

GatherPipelines::GatherPipelines(const gpu::Device& device, uint32_t features) {
    const std::array<std::span<const uint32_t>, 2> shaders{kDirectSpirv, kPathsSpirv};
    for (size_t i = 0; i < shaders.size(); ++i) {
        compiled_[i] = std::async(std::launch::async, [&device, features, spirv = shaders[i], &made = pipelines_[i]] {
            const gpu::ComputePipeline::Description description{
                spirv, std::vector(kBindingCount, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER), sizeof(Slice), {&features, 1}};
            return attempt([&] { made = std::make_unique<gpu::ComputePipeline>(device, description); });
        });
    }
}

}  // namespace kiln
