#include "kiln/scene/packed_lights.hpp"
#include "kiln/kernel/groups.h"

namespace kiln {
namespace {

kernel::PackedLight pack(const Light& light, dvec3 origin, uint32_t group) {
    kernel::PackedLight packed{};
    packed.position = light.position - origin;
    packed.type = light.type == LightType::Sun ? kernel::kLightSun : kernel::kLightLamp;
    packed.direction = light.direction;
    packed.radius = light.radius;
    packed.intensity = light.intensity;
    packed.inverseRange = 1 / light.rangeMetres;
    packed.coneOffset = 1;
    packed.group = group | (light.mode == LightMode::Mixed ? kernel::kGroupMixed : 0);
    packed.profile = kNone;
    if (light.type == LightType::Sun) {
        packed.radius = float(1 - std::cos(glm::radians(std::min(double(light.radius), 90.0))));
    }
    if (light.type == LightType::Spot) {
        const float cosOuter = std::cos(light.outerConeRadians);
        packed.coneScale = 1 / std::max(0.001f, std::cos(light.innerConeRadians) - cosOuter);
        packed.coneOffset = -cosOuter * packed.coneScale;
    }
    if (light.hasArea()) {
        const bool disc = light.type == LightType::Disc;
        const float area = light.sizeMetres.x * (disc ? light.sizeMetres.x * kPi / 4 : light.sizeMetres.y);
        packed.type = disc ? kernel::kLightDisc : kernel::kLightRectangle;
        packed.radius = std::sqrt(area / kPi);
        packed.intensity *= area;
        packed.inverseRange = packed.coneOffset = 0;
        packed.coneScale = 1;
    }
    return packed;
}

}  // namespace

void PackedLights::add(const Light& light, dvec3 origin, uint32_t group) {
    records_.push_back(pack(light, origin, group));
    if (light.hasArea()) {
        records_.back().profile = uint32_t(profiles_.size());
        for (const vec3 axis : light.halfAxes()) profiles_.insert(profiles_.end(), {axis.x, axis.y, axis.z});
    } else if (light.profile) {
        records_.back().profile = addProfile(light);
    }
}

void PackedLights::clear() {
    records_.clear();
    profiles_.resize(endOfTables_);
}

// Lights of one profile share its table. Returns where this light's own header begins.
uint32_t PackedLights::addProfile(const Light& light) {
    const auto [table, added] = tables_.try_emplace(light.profile, uint32_t(profiles_.size()));
    for (uint32_t row = 0; added && row < kernel::kProfileRows; ++row) {
        for (uint32_t column = 0; column < kernel::kProfileColumns; ++column) {
            profiles_.push_back(light.profile->shareAt(180.0f * float(row) / (kernel::kProfileRows - 1),
                                                       360.0f * float(column) / (kernel::kProfileColumns - 1)));
        }
        endOfTables_ = profiles_.size();
    }
    const auto header = uint32_t(profiles_.size());
    for (const vec3 axis : light.profileAxes) profiles_.insert(profiles_.end(), {axis.x, axis.y, axis.z});
    profiles_.push_back(float(table->second >> 12));
    profiles_.push_back(float(table->second & 0xfff));
    return header;
}

std::vector<uint32_t> gatherLights(const Scene& scene) {
    std::vector<uint32_t> lights;
    for (uint32_t i = 0; i < scene.lights.size(); ++i) {
        if (scene.lights[i].mode != LightMode::Live && largest(scene.lights[i].intensity) > 0) lights.push_back(i);
    }
    std::stable_partition(lights.begin(), lights.end(),
                          [&](uint32_t i) { return scene.lights[i].type == LightType::Sun; });
    return lights;
}

uint32_t groupNumber(std::span<const std::string> groups, std::string_view name) {
    const auto found = std::ranges::find(groups, name);
    return found == groups.end() ? 0 : uint32_t(found - groups.begin());
}

PackedLights packLights(const Scene& scene, std::span<const uint32_t> lights, dvec3 origin) {
    PackedLights packed;
    const std::vector<std::string> groups = lightGroupsOf(scene);
    for (const uint32_t i : lights) packed.add(scene.lights.at(i), origin, groupNumber(groups, scene.lights[i].group));
    return packed;
}

}  // namespace kiln
