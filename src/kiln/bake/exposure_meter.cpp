// Meters incident light, as a photographer's meter does: the log-average irradiance of the surfaces that people in the
// level would see, without the darkest fifth.
#include "kiln/bake/stage_functions.hpp"

#include "kiln/atlas/open_space.hpp"
#include "kiln/bake/highlights.hpp"

namespace kiln {
namespace {

struct Reading {
    float lux;
    float weight;
};

// What an engine adds to the lightmap.
kernel::Tables liveLightsOf(const Scene& scene, dvec3 origin) {
    PackedLights packed;
    for (const Light& light : scene.lights) {
        if (light.mode != LightMode::Baked) packed.add(light, origin);
    }
    return {.lights = packed.records(), .profiles = packed.profiles()};
}

Reading readAt(const GatherPoint& point, float lux, float area, uint32_t rays, const kernel::Tables& live,
               const GeometryIndex& geometry) {
    // A room counts for more than the roof or the ground round it. What no one sees counts only if that is all there
    // is.
    constexpr float kOutdoorWeight = 0.05f, kUnseenWeight = 1e-3f;
    const vec3 from = point.position + point.faceNormal * point.rayOffset;
    for (const kernel::PackedLight& light : live.lights) {
        const vec3 towards = towardsLight(light, from);
        const float added = luminance(unshadowedLux(live, light, from)) * glm::dot(towards, point.normal);
        const float reach =
            light.type == kernel::kLightSun ? kernel::kFar : 0.99f * glm::distance(light.position, from);
        if (added > 0.01f * lux && !geometry.blocked(from, towards, reach)) lux += added;
    }
    float weight = 0;
    for (uint32_t ray = 0; ray < rays; ++ray) {
        const kernel::Sampler rng = kernel::makeSampler(point.key, ray);
        const vec3 direction = kernel::sampleCosine(point.faceNormal, kernel::sample2D(rng, 0));
        const bool seen = passesEyeLevel(geometry, from, direction, kernel::sample1D(rng, 1));
        const bool indoors = geometry.blocked(from, {direction.x, std::abs(direction.y), direction.z}, kernel::kFar);
        weight += !seen ? kUnseenWeight : indoors ? 1 : kOutdoorWeight;
    }
    return {lux, area * weight / float(rays)};
}

}  // namespace

float meterLight(const BakeContext& bake, const PreparedBake& prepared, std::span<const LightmapPage> pages) {
    constexpr size_t kMaxReadings = 8192;
    // A surface of albedo 0.3 then shows as about middle grey.
    constexpr double kExposedLux = 2;
    const Texels& texels = prepared.texels;
    const kernel::Tables live = liveLightsOf(bake.scene, bake.flat->origin);
    std::vector<Reading> readings(std::min(kMaxReadings, texels.points.size()));
    const GeometryIndex& geometry = bake.geometry();
    const auto pointOf = [&](size_t r) { return startOfPart(r, readings.size(), texels.points.size()); };
    const auto areaOf = [&](size_t r) { return texels.info[pointOf(r)].metres * texels.info[pointOf(r)].metres; };
    double totalArea = 0;
    for (size_t r = 0; r < readings.size(); ++r) totalArea += areaOf(r);
    parallelFor(readings.size(), 64, [&](size_t r) {
        const size_t index = texels.info[pointOf(r)].index, area = prepared.atlas.layout.texelsPerPage();
        const float lux = luminance(pages[index / area].irradianceLux.pixels[index % area]);
        // A large texel weighs more, so it is looked at with more rays.
        const auto rays = 1 + uint32_t(kMaxReadings * areaOf(r) / std::max(totalArea, 1e-300));
        readings[r] = readAt(texels.points[pointOf(r)], lux, areaOf(r), rays, live, geometry);
    });
    std::erase_if(readings, [](const Reading& reading) { return !(reading.lux > 0); });
    std::ranges::stable_sort(readings, std::greater(), &Reading::lux);
    double total = 0, counted = 0, logs = 0;
    for (const Reading& reading : readings) total += reading.weight;
    for (size_t r = 0; r < readings.size() && counted < 0.8 * total; ++r) {
        counted += readings[r].weight;
        logs += readings[r].weight * std::log(readings[r].lux);
    }
    return counted > 0 ? float(std::clamp(kExposedLux / std::exp(logs / counted), 1e-12, 1e12)) : 0;
}

}  // namespace kiln
