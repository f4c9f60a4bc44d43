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

BulkVector<uint32_t> pointsReachedBy(const kernel::PackedLight& light, const Texels& texels) {
    return indicesWhere(texels.points.size(),
                        [&](size_t i) { return reaches(light, texels.points[i], 1.5f * texels.facts[i].metres); });
}

}  // namespace

Estimate gatherContactOcclusion(const BakeContext& bake) {
    if (!bake.settings.contactOcclusionMetres) return {};
    GatherJob job{GatherPass::Occlusion, bake.texels.points, 0, bake.sampling.occlusionRays};
    job.reachMetres = *bake.settings.contactOcclusionMetres;
    return std::move(runRound(bake, {"occlusion", job}).groups[0]);
}

BulkVector<float> filterContactOcclusion(const BakeContext& bake, const Estimate& open) {
    const bool raw = open.mean.empty() || bake.settings.reference || bake.settings.denoiser == Denoiser::None;
    const BulkVector<LightSum> sums = raw ? open.mean : denoise(open, bake.texels, bake.graph, {Noise::OfShadowRays});
    return tabulate(sums.size(), [&](size_t i) { return kernel::brightnessOf(sums[i].lux); });
}

std::vector<MaskedLight> planShadowMask(const BakeContext& bake) {
    const std::vector<kernel::PackedLight>& lights = bake.flat.tables.lights;
    std::vector<MaskedLight> plan;
    BulkVector<uint8_t> channelsTaken(bake.texels.points.size());
    for (uint32_t light = 0; light < lights.size() && !channelsTaken.empty(); ++light) {
        if (!(lights[light].group & kernel::kGroupMixed)) continue;
        const BulkVector<uint32_t> reached = pointsReachedBy(lights[light], bake.texels);
        uint8_t taken = 0;
        for (const uint32_t i : reached) taken |= channelsTaken[i];
        const auto channel = uint32_t(std::countr_one(taken));
        if (channel >= kMaskChannels) {
            bake.progress.warn(
                fmt::format("mixed light '{}' gets no shadow mask, since four others reach the same texels; shorter "
                            "ranges would part them",
                            bake.scene.lights[bake.flat.lightSources[light]].name));
            continue;
        }
        plan.push_back({light, channel});
        for (const uint32_t i : reached) channelsTaken[i] |= 1 << channel;
    }
    return plan;
}

BulkVector<vec4> gatherShadowMask(const BakeContext& bake, std::span<const MaskedLight> plan) {
    BulkVector<vec4> visibility(plan.empty() ? 0 : bake.texels.points.size(), vec4(0));
    for (size_t m = 0; m < plan.size(); ++m) {
        const BulkVector<uint32_t> reached = pointsReachedBy(bake.flat.tables.lights[plan[m].light], bake.texels);
        const BulkVector<GatherPoint> points = pick(bake.texels.points, reached);
        GatherJob job{GatherPass::Shadow, points, 0, bake.sampling.maskRays};
        job.light = plan[m].light;
        const std::string stage = fmt::format("shadow mask {}", m + 1);
        const Estimates arrived = runRound(bake, {stage.c_str(), job});
        for (size_t slot = 0; slot < reached.size(); ++slot) {
            const vec3 sums = arrived.groups[0].mean[slot].lux;
            visibility[reached[slot]][int(plan[m].channel)] = sums.y > 0 ? sums.x / sums.y : 0;
        }
    }
    return visibility;
}

}  // namespace kiln
