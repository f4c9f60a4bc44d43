// What glossy surfaces show: box-projected reflection probes (Lagarde and Zanuttini, "Local Image-based Lighting with
// Parallax-corrected Cubemaps", 2012), and the highlights of baked lights. docs/format.md describes how they are read.
#pragma once

#include <span>

#include "kiln/core/image.hpp"

namespace kiln {

/// A baked lamp or sun, as highlights need it.
struct HighlightLight {
    bool isSun = false;
    dvec3 position = dvec3(0);  ///< For a sun, the direction towards it.
    vec3 intensity = vec3(0);   ///< Candela, or lux for a sun.
    float radius = 0;           ///< Metres, or the sine of a sun's angular radius.
    uint32_t group = 0;
};

struct ReflectionProbe {
    dvec3 position = dvec3(0);
    mat3 axes = mat3(1);            ///< Of its box: a rotation.
    Bounds<vec3> box;               ///< From `position`, along `axes`.
    float scale = 1;                ///< Turns its texels into cd/m².
    std::vector<vec3> groupShares;  ///< The fraction of its light that each light group gives. Empty without groups.
    std::vector<uint32_t> lights;   ///< Up to three, whose highlights moving objects show near it.
};

struct BakedReflections {
    static constexpr uint32_t kMaxProbes = 63, kNoProbe = 63, kMaxLights = 1024, kHighlightsPerTexel = 3;
    static constexpr int kSmallestSide = 8, kLargestSide = 256, kTilesPerRow = 5;

    int side = 0;  ///< Of a probe's sharpest octahedral map. 0 if no reflections were baked.
    std::vector<ReflectionProbe> probes;
    Image<uint32_t> atlas;  ///< In RGB9E5, with a tile for each probe.
    std::vector<HighlightLight> lights;
    std::vector<uint8_t> ofLightProbes;  ///< For each light probe, the reflection probe of its space, or kNoProbe.

    bool empty() const { return side == 0; }
    int levelCount() const;

    /// GGX's alpha, which is roughness squared, for the map of that side.
    static float alphaOfSide(int levelSide);

    /// The atlas's size for `probes`, and where one level of one probe begins in it.
    ivec2 atlasSize() const;
    ivec2 cornerOf(size_t probe, int level) const;

    /// In cd/m², filtered bilinearly.
    vec3 radiance(size_t probe, int level, vec3 direction) const;
};

/// Two probes, and the weight of the second, up to a half.
uint16_t packProbeBlend(uint32_t first, uint32_t second, float secondWeight);

/// `share` is the fraction of the light that arrives, after its shadows, cone, range and profile.
uint16_t packHighlight(uint32_t light, float share);

/// Five vectors for each probe and then two for each light, as render/shaders/baked_specular.glsl reads them.
/// `groupWeights` has one for each group, and at least one.
void packRecords(const BakedReflections& reflections, dvec3 origin, std::span<const vec3> groupWeights,
                 std::vector<vec4>& records);

}  // namespace kiln
