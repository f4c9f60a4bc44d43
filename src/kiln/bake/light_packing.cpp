#include "kiln/bake/light_packing.hpp"

#include "kiln/bake/light_tree_builder.hpp"
#include "kiln/kernel/lights.h"

namespace kiln {
namespace {

kernel::PackedLight pack(const Light& light, dvec3 origin) {
    kernel::PackedLight packed{};
    packed.position = light.position - origin;
    packed.type = light.type == LightType::Sun ? kernel::kLightSun : kernel::kLightLamp;
    packed.direction = light.direction;
    packed.radius = light.radius;
    packed.intensity = light.intensity;
    packed.inverseRange = 1 / light.rangeMetres;
    packed.coneOffset = 1;
    packed.group = light.mode == LightMode::Mixed ? kMixedGroup : 0;
    packed.profile = kNone;
    if (light.type == LightType::Sun) {
        packed.radius = float(1 - std::cos(glm::radians(std::min(double(light.radius), 90.0))));
    }
    if (light.type == LightType::Spot) {
        const float cosOuter = std::cos(light.outerConeRadians);
        packed.coneScale = 1 / std::max(0.001f, std::cos(light.innerConeRadians) - cosOuter);
        packed.coneOffset = -cosOuter * packed.coneScale;
    }
    return packed;
}

// Lights of one profile share its table. Returns where this light's own header begins.
uint32_t packProfile(const Light& light, std::map<const LightProfile*, uint32_t>& known, std::vector<float>& values) {
    const auto [table, added] = known.try_emplace(light.profile.get(), uint32_t(values.size()));
    for (uint32_t row = 0; added && row < kernel::kProfileRows; ++row) {
        for (uint32_t column = 0; column < kernel::kProfileColumns; ++column) {
            values.push_back(light.profile->shareAt(180.0f * float(row) / (kernel::kProfileRows - 1),
                                                    360.0f * float(column) / (kernel::kProfileColumns - 1)));
        }
    }
    const auto header = uint32_t(values.size());
    for (const vec3 axis : light.profileAxes) values.insert(values.end(), {axis.x, axis.y, axis.z});
    values.push_back(float(table->second >> 12));
    values.push_back(float(table->second & 0xfff));
    return header;
}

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

// Emissive textures are often black but for a window or a flame, so each triangle is weighed by its own part.
float meanNits(const kernel::Tables& tables, const kernel::PackedEmitter& emitter) {
    constexpr uint32_t kSamples = 32;
    constexpr float kFloor = 1e-3f;  // Keeps a detail that the samples missed from never being picked.
    const kernel::PackedTriangle& triangle = tables.triangles[emitter.triangle];
    const kernel::PackedMaterial& material = tables.materials[triangle.material];
    if (material.emissionTexture.width == 0) return luminance(material.emissionNits);
    float sum = 0;
    for (uint32_t i = 0; i < kSamples; ++i) {
        const vec2 weights = kernel::sampleTriangle(kernel::random2(kernel::makeSampler(0, i), 0));
        sum += luminance(kernel::emissionAt(tables, emitter, weights, triangle.normal));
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

std::vector<uint32_t> gatherLights(const Scene& scene) {
    std::vector<uint32_t> lights;
    for (uint32_t i = 0; i < scene.lights.size(); ++i) {
        if (scene.lights[i].mode != LightMode::Live && largest(scene.lights[i].intensity) > 0) lights.push_back(i);
    }
    std::stable_partition(lights.begin(), lights.end(),
                          [&](uint32_t i) { return scene.lights[i].type == LightType::Sun; });
    return lights;
}

PackedLights packLights(const Scene& scene, std::span<const uint32_t> lights, dvec3 origin) {
    PackedLights packed;
    std::map<const LightProfile*, uint32_t> profiles;
    for (const uint32_t i : lights) {
        const Light& light = scene.lights.at(i);
        packed.records.push_back(pack(light, origin));
        if (light.profile) packed.records.back().profile = packProfile(light, profiles, packed.profiles);
    }
    return packed;
}

void installLights(PackedLights lights, kernel::Tables& tables) {
    tables.lights = std::move(lights.records);
    tables.profiles = std::move(lights.profiles);
    tables.constants.groupCount = 1;
    for (const kernel::PackedLight& light : tables.lights) {
        tables.constants.groupCount = std::max(tables.constants.groupCount, light.group + 1);
        tables.constants.sunCount += light.type == kernel::kLightSun;
    }
    tables.constants.emitterCount = uint32_t(tables.emitters.size());

    std::vector<LightLeaf> leaves;
    for (uint32_t i = tables.constants.sunCount; i < tables.lights.size(); ++i) {
        leaves.push_back(leafOfLamp(tables.lights[i], i));
    }
    for (uint32_t i = 0; i < tables.emitters.size(); ++i) leaves.push_back(leafOfEmitter(tables, i));
    buildLightTree(std::move(leaves), tables);
}

}  // namespace kiln
