// The passes that trace only shadow rays: direct light, a shadow mask, and occlusion.
#ifndef KILN_KERNEL_SHADOW_PASSES_H
#define KILN_KERNEL_SHADOW_PASSES_H

#include "kiln/kernel/path.h"

KILN_BEGIN_KERNEL

// Under suns alone that is half of all points, which then need no direct samples.
KILN_FN bool facesAwayFromAllLight(KILN_IN(Tables) scene, KILN_IN(GatherPoint) point) {
    return !hasSource(scene, kSourceTree) && !hasSource(scene, kSourceSky) && (point.flags & kPointTwoSided) == 0u &&
           pickSun(scene, point.normal, 0.0f).probability == 0.0f;
}

// A direct sample has a ray for each source, and any other has one in all.
KILN_FN bool tracesSource(KILN_IN(Tables) scene, uint pass, uint source) {
    return pass == kPassDirect ? hasSource(scene, source) : source == 0u;
}

// `light` is a shadow mask's, and `reach` is occlusion's.
KILN_FN ShadowRay aimForPass(KILN_IN(Tables) scene, uint pass, uint source, uint light, float reach,
                             KILN_IN(SurfacePoint) point, Sampler numbers) {
    if (pass == kPassDirect) return aimAtSource(scene, source, point, numbers, sourceDimension(0u, source));
    if (pass == kPassShadow) return aimAtLight(scene, light, point, numbers, kDimensionSources);
    vec3 direction = foldAbove(sampleCosine(point.normal, random2(numbers, kDimensionDirection)), point.faceNormal);
    return shadowRay(point, direction, reach, vec3(1.0f), 0u);
}

// A shadow mask is the ratio of two sums: what arrived, and what was aimed.
KILN_FN Contribution sumsForPass(uint pass, KILN_IN(ShadowRay) shadow, vec3 arrived) {
    Contribution light = {arrived, shadow.group};
    Contribution mask = {vec3(brightnessOf(arrived), brightnessOf(shadow.lux), 0.0f), 0u};
    return pass == kPassShadow ? mask : light;
}

KILN_END_KERNEL

#endif
