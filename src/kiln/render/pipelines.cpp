#include "kiln/render/pipelines.hpp"

#include "kiln/render/records.h"

namespace kiln {
namespace {

using namespace kernel;

static_assert(sizeof(Vertex) == 56 && sizeof(LightmapVertex) == 16 && sizeof(InstanceRecord) == 156 &&
              sizeof(MaterialRecord) == 228 && sizeof(ViewRecord) == 128 && sizeof(ShadowRecord) == 76 &&
              sizeof(FrameRecord) == 1004);

constexpr uint32_t kBackdropVertex[] =
#include "backdrop.vert.inc"
    ;
constexpr uint32_t kBackdropFragment[] =
#include "backdrop.frag.inc"
    ;
constexpr uint32_t kUnlitVertex[] =
#include "unlit.vert.inc"
    ;
constexpr uint32_t kSurfaceVertex[] =
#include "surface.vert.inc"
    ;
constexpr uint32_t kSurfaceFragment[] =
#include "surface.frag.inc"
    ;
constexpr uint32_t kMaskedFragment[] =
#include "masked.frag.inc"
    ;
constexpr uint32_t kCutoutFragment[] =
#include "cutout.frag.inc"
    ;
constexpr uint32_t kTintFragment[] =
#include "tint.frag.inc"
    ;
constexpr uint32_t kSparkleVertex[] =
#include "sparkle.vert.inc"
    ;
constexpr uint32_t kSparkleFragment[] =
#include "sparkle.frag.inc"
    ;
constexpr uint32_t kFlameVertex[] =
#include "flame.vert.inc"
    ;
constexpr uint32_t kFlameFragment[] =
#include "flame.frag.inc"
    ;
constexpr uint32_t kResolve[] =
#include "resolve.comp.inc"
    ;
constexpr uint32_t kPrefilter[] =
#include "prefilter.comp.inc"
    ;

constexpr VkDescriptorType kSampledImage = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                           kStorageImage = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;

std::vector<VkDescriptorType> frameBindings() {
    std::vector types(kSlotLightmaps, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    types.resize(kSlotCount, kSampledImage);
    return types;
}

gpu::GraphicsState stateOf(Program program) {
    switch (program) {
        case Program::Backdrop: return {kBackdropVertex, kBackdropFragment, gpu::Blend::Replace, false, false};
        case Program::Depth: return {kUnlitVertex, {}, gpu::Blend::Keep};
        case Program::CutoutDepth: return {kUnlitVertex, kCutoutFragment};
        case Program::Opaque: return {kSurfaceVertex, kSurfaceFragment};
        case Program::Masked: return {kSurfaceVertex, kMaskedFragment};
        case Program::Sparkles: return {kSparkleVertex, kSparkleFragment};
        case Program::Flames: return {kFlameVertex, kFlameFragment, gpu::Blend::Over, true, false};
        case Program::Tint: return {kUnlitVertex, kTintFragment, gpu::Blend::Multiply, true, false};
        default: return {kSurfaceVertex, kMaskedFragment, gpu::Blend::Over, true, false};
    }
}

}  // namespace

Pipelines::Pipelines(const gpu::Device& device)
    : frameLayout(device, frameBindings()),
      materialLayout(device, std::vector(kMapGlitter + 1, kSampledImage)),
      layout(device, {&frameLayout, &materialLayout}, sizeof(DrawConstants)),
      resolve(device, {kResolve, {kSampledImage, kStorageImage, kStorageImage}, sizeof(uint32_t)}),
      prefilter(device, {kPrefilter, {kSampledImage, kStorageImage}, 2 * sizeof(uint32_t)}),
      passes_{{{device, {}}, {device, {kHdrFormat}}, {device, {kHdrFormat, true, kSamples}}}} {}

VkPipeline Pipelines::get(TargetKind target, Program program, bool cullsBacks, bool frontIsClockwise) {
    gpu::Owned<VkPipeline>& pipeline = built_[{target, program, cullsBacks, frontIsClockwise}];
    if (pipeline) return pipeline.get();
    gpu::GraphicsState state = stateOf(program);
    state.cullsBacks = cullsBacks;
    state.frontIsClockwise = frontIsClockwise;
    state.slopeBias = target == TargetKind::ShadowMap ? 1 : 0;
    return (pipeline = pass(target).makePipeline(layout, state)).get();
}

}  // namespace kiln
