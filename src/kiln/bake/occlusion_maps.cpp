#include "kiln/bake/occlusion_maps.hpp"

#include <bit>

#include "kiln/bake/denoiser.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

// With nothing in the way. A margin round the point keeps two lights of one channel out of one bilinear read.
bool reaches(const kernel::PackedLight& light, const GatherPoint& point, float margin) {
    if (light.type == kernel::kLightSun) return true;
    const vec3 away = point.position - light.position;
    const float distance = glm::length(away);
    if ((distance - margin) * light.inverseRange >= 1) return false;
    return distance <= margin ||
           (glm::dot(away, light.direction) + margin) / distance * light.coneScale + light.coneOffset > 0;
}

}  // namespace

BulkVector<float> gatherContactOcclusion(const BakeContext& bake, float metres) {
    GatherJob job{GatherPass::Occlusion, bake.texels.points, 0, bake.sampling.occlusionRays};
    job.reachMetres = metres;
    const Estimate open = std::move(runRound(bake, {"occlusion", job}).groups[0]);
    const bool raw = bake.settings.reference || bake.settings.denoiser == Denoiser::None;
    BulkVector<float> shares;
    for (const LightSum& sum : raw ? open.mean : denoise(open, bake.texels, bake.graph, {Noise::OfShadowRays})) {
        shares.push_back(kernel::brightnessOf(sum.lux));
    }
    return shares;
}

ShadowMask gatherShadowMask(const BakeContext& bake) {
    const std::vector<kernel::PackedLight>& lights = bake.flat.tables.lights;
    const Texels& texels = bake.texels;
    ShadowMask mask;
    BulkVector<uint8_t> channelsTaken(texels.points.size());
    for (uint32_t light = 0; light < lights.size(); ++light) {
        if (!(lights[light].group & kernel::kGroupMixed)) continue;
        BulkVector<uint32_t> reached;
        BulkVector<GatherPoint> points;
        uint8_t taken = 0;
        for (uint32_t i = 0; i < texels.points.size(); ++i) {
            if (!reaches(lights[light], texels.points[i], 1.5f * texels.facts[i].metres)) continue;
            reached.push_back(i);
            points.push_back(texels.points[i]);
            taken |= channelsTaken[i];
        }
        const uint32_t source = bake.flat.lightSources[light];
        const auto channel = uint32_t(std::countr_one(taken));
        if (channel >= ShadowMask::kChannels) {
            bake.progress.warn(
                fmt::format("mixed light '{}' gets no shadow mask, since four others reach the same texels; shorter "
                            "ranges would part them",
                            bake.scene.lights[source].name));
            continue;
        }
        mask.channels[source] = channel;
        mask.visibility.resize(texels.points.size(), vec4(0));
        GatherJob job{GatherPass::Shadow, points, 0, bake.sampling.maskRays};
        job.light = light;
        const std::string stage = fmt::format("shadow mask {}", mask.channels.size());
        const Estimates arrived = runRound(bake, {stage.c_str(), job});
        for (size_t slot = 0; slot < reached.size(); ++slot) {
            const vec3 sums = arrived.groups[0].mean[slot].lux;
            channelsTaken[reached[slot]] |= 1 << channel;
            mask.visibility[reached[slot]][int(channel)] = sums.y > 0 ? sums.x / sums.y : 0;
        }
    }
    return mask;
}

}  // namespace kiln
