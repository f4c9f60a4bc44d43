#include "kiln/baked/reflections.hpp"

#include <bit>
#include <glm/gtc/quaternion.hpp>

#include "kiln/baked/encoding.hpp"
#include "kiln/kernel/baked_light.h"

namespace kiln {

int BakedReflections::levelCount() const { return int(std::bit_width(uint32_t(side / kSmallestSide))); }

// At this rate, a lobe is a texel or two wide at every level.
float BakedReflections::alphaOfSide(int levelSide) {
    const float ratio = float(kSmallestSide) / float(levelSide);
    return ratio * std::sqrt(ratio);
}

ivec2 BakedReflections::atlasSize() const {
    const auto count = int(probes.size());
    return ivec2(std::min(count, kTilesPerRow), (count + kTilesPerRow - 1) / kTilesPerRow) * ivec2(side * 3 / 2, side);
}

ivec2 BakedReflections::cornerOf(size_t probe, int level) const {
    const ivec2 tile = ivec2(probe % kTilesPerRow, probe / kTilesPerRow) * ivec2(side * 3 / 2, side);
    return level == 0 ? tile : tile + ivec2(side, side - 2 * (side >> level));
}

vec3 BakedReflections::radiance(size_t probe, int level, vec3 direction) const {
    const int last = (side >> level) - 1;
    const vec2 at = (kernel::toOctahedron(direction) * 0.5f + 0.5f) * float(last);
    const ivec2 low = glm::min(ivec2(at), last - 1), first = cornerOf(probe, level) + low;
    const vec2 along = at - vec2(low);
    const auto row = [&](int y) {
        return glm::mix(unpackRgb9e5(atlas.at(first.x, y)), unpackRgb9e5(atlas.at(first.x + 1, y)), along.x);
    };
    return glm::mix(row(first.y), row(first.y + 1), along.y) * probes[probe].scale;
}

uint16_t packProbeBlend(uint32_t first, uint32_t second, float secondWeight) {
    const auto steps = uint32_t(std::lround(30 * std::clamp(secondWeight, 0.0f, 0.5f)));
    return uint16_t(first | (steps > 0 ? second : first) << 6 | steps << 12);
}

uint16_t packHighlight(uint32_t light, float share) {
    const auto steps = uint32_t(std::lround(63 * std::sqrt(std::clamp(share, 0.0f, 1.0f))));
    return uint16_t(steps > 0 ? light | steps << 10 : 0);
}

void packRecords(const BakedReflections& reflections, dvec3 origin, std::span<const vec3> groupWeights,
                 std::vector<vec4>& records) {
    records.clear();
    for (const ReflectionProbe& probe : reflections.probes) {
        vec3 gain = probe.groupShares.empty() ? groupWeights[0] : vec3(0);
        for (size_t g = 0; g < probe.groupShares.size(); ++g) gain += probe.groupShares[g] * groupWeights[g];
        const auto light = [&](size_t k) { return k < probe.lights.size() ? float(probe.lights[k]) : -1; };
        const glm::quat turn = glm::quat_cast(probe.axes);
        records.insert(records.end(), {vec4(probe.position - origin, light(0)), vec4(probe.box.low, light(1)),
                                       vec4(probe.box.high, light(2)), vec4(turn.x, turn.y, turn.z, turn.w),
                                       vec4(gain * probe.scale, 0)});
    }
    for (const HighlightLight& light : reflections.lights) {
        records.insert(records.end(), {vec4(light.position - (light.isSun ? dvec3(0) : origin), light.radius),
                                       vec4(light.intensity * groupWeights[light.group], light.isSun)});
    }
}

}  // namespace kiln
