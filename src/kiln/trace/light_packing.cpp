#include "kiln/trace/light_packing.hpp"

#include "kiln/kernel/lights.h"

namespace kiln {
namespace {

LightLeaf leafOfLamp(const kernel::PackedLight& lamp, uint32_t index) {
    const bool spot = lamp.coneScale > 0;
    return {.bounds = {lamp.position, lamp.position},
            .padding = lamp.radius,
            .axis = lamp.direction,
            .spreadRadians = spot ? std::acos(std::clamp(-lamp.coneOffset / lamp.coneScale, -1.0f, 1.0f)) : kPi,
            .cosCutoff = 1,
            .candela = luminance(lamp.intensity),
            .rangeMetres = 1 / lamp.inverseRange,
            .link = kernel::kLeafLamp | index};
}

LightLeaf leafOfAreaLight(const kernel::Tables& tables, uint32_t index) {
    const kernel::PackedLight& light = tables.lights[index];
    const vec3 reach = glm::abs(kernel::profileVector(tables, light.profile)) +
                       glm::abs(kernel::profileVector(tables, light.profile + 3));
    return {.bounds = {light.position - reach, light.position + reach},
            .axis = light.direction,
            .spreadRadians = 0,
            .candela = luminance(light.intensity),
            .link = kernel::kLeafLamp | index};
}

// Emissive textures are often black but for a window or a flame, so each triangle is weighted by the texels it covers.
float meanNits(const kernel::Tables& tables, const kernel::PackedEmitter& emitter) {
    constexpr uint32_t kSamples = 32;
    constexpr float kFloor = 1e-3f;  // Keeps a detail that the samples missed from never being picked.
    const kernel::PackedTriangle& triangle = tables.triangles[emitter.triangle];
    const kernel::PackedMaterial& material = tables.materials[triangle.material];
    if (material.emissionTexture.width == 0) return luminance(material.emissionNits);
    float sum = 0;
    for (uint32_t i = 0; i < kSamples; ++i) {
        const vec2 barycentrics = kernel::sampleTriangle(kernel::sample2D(kernel::makeSampler(0, i), 0));
        sum += luminance(kernel::emissionAt(tables, emitter, barycentrics, triangle.normal));
    }
    return std::max(sum / kSamples, kFloor * luminance(material.emissionNits));
}

LightLeaf leafOfEmitter(const kernel::Tables& tables, uint32_t index) {
    const kernel::PackedEmitter& emitter = tables.emitters[index];
    const kernel::PackedTriangle& triangle = tables.triangles[emitter.triangle];
    const bool twoSided = tables.materials[triangle.material].flags & kernel::kMaterialDoubleSided;
    LightLeaf leaf{.axis = triangle.normal,
                   .spreadRadians = twoSided ? kPi : 0,
                   .cosCutoff = 0,
                   .candela = meanNits(tables, emitter) * emitter.area,
                   .link = kernel::kLeafEmitter | index};
    for (const vec3 edge : {vec3(0), emitter.firstEdge, emitter.secondEdge}) leaf.bounds.add(emitter.corner + edge);
    return leaf;
}

}  // namespace

void installLights(const PackedLights& lights, kernel::Tables& tables) {
    tables.lights = lights.records();
    tables.profiles = lights.profiles();
    for (const kernel::PackedLight& light : tables.lights) tables.constants.sunCount += light.type == kernel::kLightSun;
    tables.constants.emitterCount = uint32_t(tables.emitters.size());

    std::vector<LightLeaf> leaves;
    for (uint32_t i = tables.constants.sunCount; i < tables.lights.size(); ++i) {
        leaves.push_back(tables.lights[i].type == kernel::kLightLamp ? leafOfLamp(tables.lights[i], i)
                                                                     : leafOfAreaLight(tables, i));
    }
    for (uint32_t i = 0; i < tables.emitters.size(); ++i) leaves.push_back(leafOfEmitter(tables, i));
    buildLightTree(std::move(leaves), tables);
}

}  // namespace kiln
