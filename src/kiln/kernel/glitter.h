// Where glitter's textures lie on a piece, and when sparkles flash.
#ifndef KILN_KERNEL_GLITTER_H
#define KILN_KERNEL_GLITTER_H

#include "kiln/kernel/precision.h"
#include "kiln/kernel/random.h"

KILN_BEGIN_KERNEL

KILN_CONST int kFleckSide = 128;
KILN_CONST uint kSparkleAlpha = 230u;
KILN_CONST uint kFlashAlpha = 127u;
KILN_CONST float kSparkleLift = 0.005f;
KILN_CONST float kSparklesPerTile = 75.0f;  // Along a tile's side, at a speed of 1.
KILN_CONST float kSlideSeconds = 24.0f;     // To slide by one tile. Layer i takes i + 1 times as long.
KILN_CONST float kGlitterPeriodSeconds = 6.0f * kSlideSeconds;

KILN_CONST uint kGlitterFlecks = 0u;
KILN_CONST uint kGlitterSparkles = 1u;

// A piece's seed, never 0, from the two halves of its model's seed and its own index.
KILN_FN uint seedOfPiece(uint modelHigh, uint modelLow, uint piece) {
    return max(combineKeys(combineKeys(mixBits(modelHigh), modelLow), piece), 1u);
}

// Box-mapped UVs, in tiles. The position is projected along the normal's major axis, then rotated and shifted at random
// by `seed`, the axis and `use` (kGlitterFlecks or kGlitterSparkles). Seed 0 neither rotates nor shifts.
KILN_FN vec2 glitterUv(vec3 position, vec3 normal, float tile, uint seed, uint use) {
    vec3 size = abs(normal);
    uint plane = size.x >= max(size.y, size.z) ? 0u : size.y >= size.z ? 1u : 2u;
    vec2 uv = vec2(plane == 0u ? position.z : position.x, plane == 1u ? position.z : position.y) / tile;
    if (!isPositiveBelow(abs(uv.x) + abs(uv.y), 1e30f)) uv = vec2(0.0f);
    if (seed == 0u) return uv;
    uint key = combineKeys(seed, 2u * plane + use);
    vec3 picks = vec3(float(key & 1023u), float((key >> 10u) & 2047u), float(key >> 21u)) / 2048.0f;
    vec2 turn = cosSinOfTurns(2.0f * picks.x);
    return vec2(turn.x * uv.x - turn.y * uv.y + picks.y, turn.y * uv.x + turn.x * uv.y + picks.z);
}

// Layers all slide one way. Each is rotated a quarter turn from the last, so that no two line up and flash all over.
KILN_FN vec2 slidingUv(vec2 uv, uint layer, float seconds) {
    vec2 slid = uv + vec2(seconds / (kSlideSeconds * float(layer + 1u)), 0.0f);
    return layer == 0u ? slid : layer == 1u ? vec2(slid.y, -slid.x) : -slid;
}

// `alphas` sums the layers' alphas, each from 0 to 1. The threshold counts at least two layers, so one never flashes.
KILN_FN bool flashes(float alphas, uint layers) {
    return 255.0f * alphas >= float(kFlashAlpha) * max(float(layers), 2.0f);
}

// The result and `piece` are in sRGB. `tint` and `brightness` are fractions.
KILN_FN vec3 sparkleColour(vec3 piece, float tint, float brightness) {
    return mix(vec3(1.0f), piece, tint) * brightness;
}

KILN_END_KERNEL

#endif
