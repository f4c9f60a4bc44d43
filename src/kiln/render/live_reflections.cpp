#include "kiln/render/live_reflections.hpp"

#include "kiln/core/hash.hpp"

namespace kiln {

using namespace kernel;

bool LiveReflections::plan(const Inputs& inputs, uint32_t budget, Passes& passes, FrameRecord& record,
                           FrameCounts& counts) {
    if (levels_.size() < kReflectionLevels) makeImages();
    place(inputs);
    // Half floats have range enough for a coarse exposure, so small changes of exposure need no new capture.
    const float exposure = std::exp2(8 * std::round(std::log2(inputs.exposure) / 8));
    const uint64_t skyKey = hashValues(inputs.skyKey, exposure),
                   sceneKey = hashValues(skyKey, inputs.lightsKey, placedKey_);
    const auto capture = [&](uint32_t site, uint64_t key) {
        ReflectionRecord& probe = sites_[site].record;
        Capture& job = captures_.emplace_back(Capture{site, key});
        for (int face = 0; face < 6; ++face) {
            const Viewpoint view = perspective(probe.position, axesOfCubeFace(face), vec2(1),
                                               1e-3f * std::max(largest(probe.high - probe.low), 1e-3f));
            job.faces.at(face) = site == 0 ? passes.planSky(view, exposure)
                                           : passes.planColour(view, Purpose::Reflection, exposure, Shading::Scene);
        }
        probe.nits = 1 / exposure;
    };
    captures_.clear();
    if (sites_[0].key != skyKey) capture(0, skyKey);
    // Round robin, or a light that keeps moving would let the first probe starve the rest.
    bool settled = true;
    const auto rooms = uint32_t(sites_.size() - 1), firstInRotation = nextInRotation_;
    for (uint32_t n = 0; n < rooms; ++n) {
        const uint32_t site = 1 + (firstInRotation + n) % rooms;
        if (sites_[site].key == sceneKey) continue;
        settled = counts.reflectionsCaptured < budget;
        if (!settled) break;
        capture(site, sceneKey);
        ++counts.reflectionsCaptured;
        nextInRotation_ = site;
    }
    record.reflectionCount = uint32_t(sites_.size());
    std::ranges::transform(sites_, record.reflections, &Site::record);
    return settled;
}

void LiveReflections::record(VkCommandBuffer commands, const Passes& passes, const Passes::Bindings& bindings) {
    for (const Capture& capture : captures_) {
        for (size_t face = 0; face < 6; ++face) passes.record(commands, capture.faces.at(face), faces_[face], bindings);
        cube_.makeMipmaps(commands);
        maps_.move(commands, gpu::kRestingLayout, VK_IMAGE_LAYOUT_GENERAL);
        for (int level = 0; level < kReflectionLevels; ++level) {
            const struct {
                float roughness;
                uint32_t layer;
            } constants{float(level) / (kReflectionLevels - 1), capture.site};
            const uint32_t groups = ((kReflectionSide >> level) + 7) / 8;
            pipelines_.prefilter.dispatch(commands, levels_[level].second, bytesOfOne(constants), groups, groups);
            uploader_.device().barrier(commands);
        }
        maps_.move(commands, VK_IMAGE_LAYOUT_GENERAL, gpu::kRestingLayout);
        sites_[capture.site].key = capture.key;
    }
}

void LiveReflections::makeImages() {
    constexpr ivec2 kMapSize(kReflectionSide), kFaceSize(kReflectionSide / 2);
    uploader_.retire(levels_);
    uploader_.retire(faces_);
    for (gpu::DeviceImage* image : {&maps_, &cube_, &depth_}) uploader_.retire(*image);
    maps_ = uploader_.makeImage({kHdrFormat, kMapSize, VK_IMAGE_USAGE_STORAGE_BIT, VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                 kMaxReflections + 1, kReflectionLevels},
                                "reflections");
    cube_ = uploader_.makeImage(
        {kHdrFormat, kFaceSize,
         VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
         VK_IMAGE_VIEW_TYPE_CUBE, 6, gpu::mipLevelCount(kFaceSize)},
        "reflections");
    depth_ = uploader_.makeImage({VK_FORMAT_D32_SFLOAT, kFaceSize, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT},
                                 "reflections");
    for (uint32_t face = 0; face < 6; ++face)
        faces_.push_back(pipelines_.pass(TargetKind::Plain)
                             .makeFramebuffer(kFaceSize, cube_.viewOfLayer(face), depth_.viewOfLayer(0)));
    for (uint32_t level = 0; level < kReflectionLevels; ++level) {
        auto& [view, set] = levels_.emplace_back(maps_.viewOfLevel(level), pipelines_.prefilter.makeSet());
        set.setSampled(0, cube_.view(), sampler_);
        set.setStorage(1, view.get());
    }
}

// A probe that moves keeps showing its old capture until it is captured again.
void LiveReflections::place(const Inputs& inputs) {
    const uint64_t key = hashBytes(bytesOf(inputs.boxes), inputs.layoutKey);
    if (key == placedKey_) return;
    if (inputs.boxes.size() > kMaxReflections)
        refuse("{} reflection boxes, and the limit is {}", inputs.boxes.size(), kMaxReflections);
    const dvec3 origin = inputs.origin;
    std::vector boxes(inputs.boxes.begin(), inputs.boxes.end());
    if (boxes.empty())
        boxes = divideIntoRooms({dvec3(inputs.stillBounds.low) + origin, dvec3(inputs.stillBounds.high) + origin},
                                kMaxReflections);
    const ProbeGrid none;
    sites_.resize(1 + boxes.size());
    for (size_t i = 0; i < boxes.size(); ++i) {
        ReflectionRecord& probe = sites_[1 + i].record;
        probe = {capturePositionIn(boxes[i], inputs.baked ? inputs.baked->probes : none) - origin, probe.nits,
                 boxes[i].low - origin, boxes[i].high - origin};
    }
    placedKey_ = key;
}

}  // namespace kiln
