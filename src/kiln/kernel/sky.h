// The environment light: uniform, or an equirectangular map with the zenith in its top row and +X at its centre. The
// map is importance-sampled as a piecewise-constant 2D distribution.
#ifndef KILN_KERNEL_SKY_H
#define KILN_KERNEL_SKY_H

#include "kiln/kernel/random.h"
#include "kiln/kernel/tables.h"
#include "kiln/kernel/warp.h"

KILN_BEGIN_KERNEL

struct SkySample {
    vec3 direction;
    vec3 radiance;
    float pdf;  // The solid-angle pdf of sampleSky for this direction.
};

KILN_FN SkySample skyOfTexel(KILN_IN(Tables) scene, uint texel, vec3 direction) {
    vec3 radiance = skyTexelAt(scene, texel).radiance;
    SkySample sky = {direction, radiance * scene.constants.skyRadiance,
                     max(0.0f, luminance(radiance) - scene.constants.skyFloor) * scene.constants.skyPdfPerNit};
    return sky;
}

KILN_FN SkySample evaluateSky(KILN_IN(Tables) scene, vec3 direction) {
    uint width = scene.constants.skyWidth;
    uint height = scene.constants.skyHeight;
    if (width == 0u) {
        SkySample constantSky = {direction, scene.constants.skyRadiance, 0.0f};
        return constantSky;
    }
    float u = atan2Turns(direction.x, direction.z) + 0.5f;
    float v = 2.0f * acosTurns(direction.y);
    uint row = min(uint(v * float(height)), height - 1u);
    return skyOfTexel(scene, row * width + min(uint(u * float(width)), width - 1u), direction);
}

// The marginal CDF over rows if `row` is kNone, or else that row's conditional CDF.
KILN_FN float skyCdf(KILN_IN(Tables) scene, uint row, uint index) {
    return row == kNone ? skyRowAt(scene, index) : skyTexelAt(scene, row * scene.constants.skyWidth + index).cdf;
}

// Finds the entry that `u` falls in by branchless binary search, and remaps `u` to [0, 1) within it.
KILN_FN uint invertSkyCdf(KILN_IN(Tables) scene, uint row, uint count, KILN_INOUT(float) u) {
    uint low = 0u;
    for (uint left = count; left > 1u; left -= left >> 1u)
        low += (left >> 1u) * uint(skyCdf(scene, row, low + (left >> 1u) - 1u) <= u);
    float before = low == 0u ? 0.0f : skyCdf(scene, row, low - 1u);
    u = min((u - before) / (skyCdf(scene, row, low) - before), kBelowOne);
    return low;
}

// Samples in proportion to luminance above the map's mean, and leaves the rest to BRDF sampling (Karlik et al., "MIS
// Compensation: Optimizing Sampling Techniques in Multiple Importance Sampling", 2019). Needs skyPdfPerNit > 0.
KILN_FN SkySample sampleSky(KILN_IN(Tables) scene, vec2 u) {
    uint width = scene.constants.skyWidth;
    float down = u.x;
    float across = u.y;
    uint row = invertSkyCdf(scene, kNone, scene.constants.skyHeight, down);
    uint column = invertSkyCdf(scene, row, width, across);
    float rowTurns = 0.5f / float(scene.constants.skyHeight);
    float y = mix(cosSinOfTurns(float(row) * rowTurns).x, cosSinOfTurns(float(row + 1u) * rowTurns).x, down);
    vec2 horizontal = cosSinOfTurns((float(column) + across) / float(width)) * -sineFromCosine(y);
    return skyOfTexel(scene, row * width + column, vec3(horizontal.x, y, horizontal.y));
}

KILN_END_KERNEL

#endif
