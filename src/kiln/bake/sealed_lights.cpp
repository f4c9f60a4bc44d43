#include "kiln/bake/stage_functions.hpp"

#include <map>

#include "kiln/atlas/open_space.hpp"
#include "kiln/kernel/lights.h"

namespace kiln {
namespace {

// The instance whose back faces enclose the light, if any.
std::optional<InstanceId> findShell(const Light& light, const GeometryIndex& geometry) {
    constexpr uint32_t kRays = 32;
    constexpr float kRayBudget = 128;
    std::map<InstanceId, uint32_t> backs;
    uint32_t backCount = 0;
    for (uint32_t i = 0; i < kRays; ++i) {
        const vec3 direction = kernel::sampleCone({0, 1, 0}, 2, kernel::sample2D(kernel::makeSampler(0, i), 0));
        const vec3 from = vec3(light.position - geometry.origin()) + direction * light.radius;
        if (classifySpace(geometry, from, direction, i, kRayBudget) == Space::Open) return std::nullopt;
        const std::optional<RayHit> hit = geometry.closest(from, direction, kernel::kFar);
        if (!hit || !hit->backFace || (hit->doubleSided && hit->distance > geometry.scene().metre)) continue;
        ++backs[geometry.instanceOf(*hit)];
        ++backCount;
    }
    // With fewer, it is in a room that has sheets in it, or whose double-sided walls face outwards.
    if (2 * backCount < kRays) return std::nullopt;
    return std::max_element(backs.begin(), backs.end(), [](auto a, auto b) { return a.second < b.second; })->first;
}

}  // namespace

void warnOfSealedLights(const Scene& scene, const GeometryIndex& geometry, Progress& progress) {
    std::vector<Light> lights = scene.lights;
    for (const Fire& fire : scene.fires) {
        if (fire.baked) lights.emplace_back(fire.light()).name = fire.name;
    }
    for (const Light& light : lights) {
        if (light.type == LightType::Sun || light.hasArea() || light.mode == LightMode::Live) continue;
        const std::optional<InstanceId> shell = findShell(light, geometry);
        if (!shell) continue;
        const auto instance = std::ranges::find(scene.instances, *shell, &Instance::id);
        if (instance->material && instance->material->transmitsDiffusely()) continue;
        progress.warn(
            fmt::format("light '{}' is sealed inside mesh '{}', behind its faces; move the light, turn those faces "
                        "round, or set kiln_cast to false on '{}'",
                        light.name, instance->mesh->name, instance->name));
    }
}

}  // namespace kiln
