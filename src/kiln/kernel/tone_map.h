// The Khronos PBR Neutral tone mapper, from its specification.
#ifndef KILN_KERNEL_TONE_MAP_H
#define KILN_KERNEL_TONE_MAP_H

#include "kiln/kernel/dialect.h"

KILN_BEGIN_KERNEL

KILN_FN vec3 neutralToneMap(vec3 colour) {
    const float knee = 0.76f;
    float minChannel = min(colour.r, min(colour.g, colour.b));
    colour -= minChannel < 0.08f ? minChannel - 6.25f * minChannel * minChannel : 0.04f;
    float peak = max(colour.r, max(colour.g, colour.b));
    if (peak < knee) return colour;
    float newPeak = 1.0f - (1.0f - knee) * (1.0f - knee) / (peak + 1.0f - 2.0f * knee);
    return mix(vec3(newPeak), colour * (newPeak / peak), 1.0f / (0.15f * (peak - newPeak) + 1.0f));
}

KILN_END_KERNEL

#endif
