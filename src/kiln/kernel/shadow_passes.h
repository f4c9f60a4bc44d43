// The passes that trace only shadow rays: direct light, a shadow mask, and ambient occlusion.
#ifndef KILN_KERNEL_SHADOW_PASSES_H
#define KILN_KERNEL_SHADOW_PASSES_H

#include "kiln/kernel/path.h"

KILN_BEGIN_KERNEL

// In a scene lit only by suns this holds for about half of all points, which then need no direct samples.
KILN_FN bool facesAwayFromAllLight(KILN_IN(Tables) scene, KILN_IN(GatherPoint) point) {
    float u = 0.0f;
    return !hasLightSet(scene, kLightSetTree) && !hasLightSet(scene, kLightSetSky) && !isTwoSided(point) &&
           selectSun(scene, point.normal, u).pmf == 0.0f;
}

// The direct pass traces a ray for each light set. The other passes trace one ray, as light set 0.
KILN_FN bool samplesLightSet(KILN_IN(Tables) scene, uint pass, uint lightSet) {
    return pass == kPassDirect ? hasLightSet(scene, lightSet) : lightSet == 0u;
}

// `light` is used only by the shadow pass, and `reach` only by the occlusion pass.
KILN_FN ShadowRay sampleForPass(KILN_IN(Tables) scene, uint pass, uint lightSet, uint light, float reach,
                                KILN_IN(SurfacePoint) point, vec2 u) {
    if (pass == kPassDirect) return sampleLight(scene, lightSet, point, u);
    if (pass == kPassShadow) return samplePunctualLight(scene, light, point, u);
    vec3 direction = mirrorAboveFace(sampleCosine(point.normal, u), point.faceNormal);
    return shadowRay(point, direction, reach, vec3(1.0f), 0u);
}

// A shadow mask is a ratio estimator: the sum of shadowed light over the sum of unshadowed light.
KILN_FN Contribution sumsForPass(uint pass, KILN_IN(ShadowRay) shadow, vec3 arrived) {
    Contribution light = {arrived, shadow.group};
    Contribution mask = {vec3(brightnessOf(arrived), brightnessOf(shadow.lux), 0.0f), 0u};
    return pass == kPassShadow ? mask : light;
}

KILN_END_KERNEL

#endif
