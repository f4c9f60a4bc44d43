#include "kiln/baked/light_groups.hpp"

#include "kiln/baked/baked_lighting.hpp"

namespace kiln {

vec3 weightOf(std::span<const GroupWeight> weights, std::string_view group) {
    vec3 weight(1);
    for (const GroupWeight& given : weights) {
        if (given.name == group) weight = isFinite(given.weight) ? glm::max(given.weight, 0.0f) : vec3(0);
    }
    return weight;
}

void mixGroups(BakedLighting& lighting, std::span<const GroupWeight> weights) {
    for (size_t g = 0; g < lighting.groups.size(); ++g) {
        const vec3 weight = weightOf(weights, lighting.groups[g]);
        const auto mix = [&](vec3& sum, vec3 own) { sum = (g == 0 ? vec3(0) : sum) + weight * own; };
        for (LightmapPage& page : lighting.pages) {
            for (size_t i = 0; i < page.irradianceLux.pixels.size(); ++i)
                mix(page.irradianceLux.pixels[i], page.groupLux.at(g).pixels[i]);
        }
        ProbeGrid& grid = lighting.probes;
        for (size_t i = 0; i < grid.probes.size(); ++i) {
            for (size_t k = 0; k < Harmonics().size(); ++k) mix(grid.probes[i].radiance[k], grid.groups.at(g)[i][k]);
        }
    }
}

void FireShares::set(int k, uint32_t number, uint8_t share) {
    const uint32_t high = (number >> 8 & 31) << 5 * k;
    shares[k] = share;
    numbers[k] = uint8_t(number);
    numbers.a |= uint8_t(high);
    shares.a |= uint8_t(high >> 8);
}

}  // namespace kiln
