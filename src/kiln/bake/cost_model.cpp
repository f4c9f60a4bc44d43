#include "kiln/bake/cost_model.hpp"

#include "kiln/bake/stage_functions.hpp"

namespace kiln {

LightsTraced lightsTraced(const Scene& scene) {
    const bool emitters = std::any_of(scene.instances.begin(), scene.instances.end(),
                                      [](const Instance& instance) { return instance.still && instance.glows(); });
    const bool sky = largest(scene.sky.radianceNits) > 0;
    bool suns = false, lamps = hasBakedFire(scene);
    uint32_t mixed = 0;
    for (const uint32_t i : gatherLights(scene)) {
        (scene.lights[i].type == LightType::Sun ? suns : lamps) = true;
        mixed += scene.lights[i].mode == LightMode::Mixed;
    }
    const uint32_t path = suns + (lamps || emitters) + sky + (sky || emitters);
    return {path + std::min(mixed, kMaskChannels), path};
}

uint64_t lightmapRays(const LightmapWork& work, LightsTraced lights) {
    constexpr uint64_t kPlacementRays = 17;
    return work.texels * (kPlacementRays + uint64_t(work.directSamples) * lights.direct + work.occlusionRays +
                          uint64_t(work.chains) * work.bounces * (1 + lights.path));
}

uint64_t probeRays(const ProbeWork& work, LightsTraced lights) {
    return work.probes * (uint64_t(work.samples) * std::max(work.bounces, 1u) * (1 + lights.path) +
                          uint64_t(work.directSamples) * lights.path + work.placementRays);
}

BakeLimits bakeLimits(const Gatherer& gatherer, int pageSize) {
    const uint64_t texels = uint64_t(pageSize) * uint64_t(pageSize);
    const DeviceLimits limits = gatherer.deviceLimits({.texels = texels});
    const size_t atOnce = std::max<size_t>(limits.pointsAtOnce, 1);
    return {limits.memoryBudget, std::min(pageSize, int(std::sqrt(double(atOnce)))),
            size_t((texels + atOnce - 1) / atOnce)};
}

}  // namespace kiln
