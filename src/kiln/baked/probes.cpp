#include "kiln/baked/probes.hpp"

#include "kiln/baked/probe_visibility.hpp"
#include "kiln/kernel/harmonics.h"

namespace kiln {
namespace {

// A point is wholly hidden from this far behind a wall, in cells, and the probe's weight has then halved so many times.
// The halvings go by the square of what is hidden: edges are soft, and one texel in four is still enough to hide.
constexpr float kHiddenDepth = 1.0f / 16, kHalvings = 64;

// Keeps a probe in play where the nearer ones are all hidden.
constexpr float kLeastWeight = 1e-4f;

// From 0 to 1, as a bilinear blend of four texels' verdicts.
float hiddenShare(const ProbeGrid& grid, size_t probe, vec3 fromProbe) {
    const vec2 at = (toOctahedron(fromProbe) * 0.5f + 0.5f) * float(kVisibilitySide - 1);
    const ivec2 low = glm::min(ivec2(at), kVisibilitySide - 2), tile = tileOf(grid.visibility, probe);
    float hidden = 0;
    for (int k = 0; k < 4; ++k) {
        const ivec2 texel = low + ivec2(k & 1, k >> 1);
        const vec2 share = 1.0f - glm::abs(at - vec2(texel));
        const float depth = depthBehind(grid.visibility.at(tile.x + texel.x, tile.y + texel.y), fromProbe);
        hidden += share.x * share.y * std::min(depth / kHiddenDepth, 1.0f);
    }
    return hidden;
}

vec3 luxOfBands(const Harmonics& radiance, vec3 normal, uint32_t first) {
    vec3 lux(0);
    for (uint32_t i = first; i < kernel::kHarmonics; ++i)
        lux += radiance[i] * (kernel::cosineLobe(i) * kernel::harmonic(i, normal));
    return lux;
}

// Three bands ring round a sun or a lamp, which would paint a dark stripe and a lit back on a ball. Where one small
// source gives most of the light, this adds the bands that it lacks: a clamped cosine, less the first three.
vec3 lostToRinging(const Harmonics& radiance, vec3 normal) {
    const vec3 axis = unitOr({luminance(radiance[3]), luminance(radiance[1]), luminance(radiance[2])}, vec3(0));
    const float wholeLux = luminance(radiance[0]) / kernel::harmonic(0, axis);
    if (axis == vec3(0) || !(wholeLux > 0)) return vec3(0);
    const vec3 sourceLux = glm::max(luxOfBands(radiance, axis, 4) * (16.0f / 5), 0.0f);
    const float cosine = glm::dot(axis, normal),
                dominance = glm::smoothstep(0.5f, 1.0f, luminance(sourceLux) / wholeLux);
    return sourceLux * dominance * (std::abs(cosine) / 2 - (3 + 15 * cosine * cosine) / 32);
}

}  // namespace

vec3 irradiance(const Harmonics& radiance, vec3 normal) {
    return glm::max(luxOfBands(radiance, normal, 0) + lostToRinging(radiance, normal), 0.0f);
}

Harmonics sampleProbes(const ProbeGrid& grid, dvec3 position) {
    const vec3 point =
        glm::clamp((position - grid.corner) / double(grid.spacingMetres), dvec3(0), dvec3(grid.counts)) - 0.5;
    const vec3 within = glm::clamp(point, vec3(0), vec3(grid.counts - 1)), blend = glm::fract(within);
    Harmonics sum{};
    float total = 0;
    for (int corner = 0; corner < 8; ++corner) {
        const ivec3 step(corner & 1, corner >> 1 & 1, corner >> 2),
            cell = glm::min(ivec3(within) + step, grid.counts - 1);
        const vec3 share = glm::mix(1.0f - blend, blend, vec3(step));
        const Probe& probe = grid.probes[grid.indexOf(cell)];
        const float hidden = probe.valid ? hiddenShare(grid, grid.indexOf(cell), point - vec3(cell) - probe.offset) : 1;
        const float weight =
            std::max(share.x * share.y * share.z, kLeastWeight) * std::exp2(kHalvings * (0.5f - hidden * hidden));
        for (size_t i = 0; i < sum.size(); ++i) sum[i] += weight * probe.radiance[i];
        total += weight;
    }
    for (vec3& coefficient : sum) coefficient /= total;
    return sum;
}

PackedProbe pack(const Probe& probe) {
    PackedProbe packed;
    for (int i = 0; i < 9; ++i) packed[i] = vec4(probe.radiance[i], i < 3 ? probe.offset[i] : 0);
    packed[3].w = probe.valid ? 1 : 0;
    return packed;
}

Probe unpack(const PackedProbe& packed) {
    Probe probe{{}, {packed[0].w, packed[1].w, packed[2].w}, packed[3].w != 0};
    std::copy(packed.begin(), packed.end(), probe.radiance.begin());
    return probe;
}

}  // namespace kiln
