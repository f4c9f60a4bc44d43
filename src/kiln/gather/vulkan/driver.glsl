// What both gather shaders share. One invocation serves one point, and adds its samples in order.
#extension GL_EXT_scalar_block_layout : require

#include "kiln/gather/vulkan/interface.h"

layout(local_size_x = kGroupSize) in;
layout(constant_id = 0) const uint kFeatures = 0u;
layout(scalar, push_constant) uniform SliceBlock { Slice slice; };

layout(scalar, binding = kBindingPoints) readonly buffer PointBlock { GatherPoint points[]; };
layout(scalar, binding = kBindingStates) buffer StateBlock { PointState states[]; };
layout(scalar, binding = kBindingSums) buffer SumBlock { LightSum sums[]; };
layout(scalar, binding = kBindingSquares) buffer SquareBlock { float squares[]; };
layout(scalar, binding = kBindingTally) buffer TallyBlock { Tally tally; };

bool has(uint feature) { return (kFeatures & feature) != 0u; }

// The scene, with what it lacks as constants that the compiler can see.
Tables sceneTables() {
    Tables scene = Tables(slice.scene);
    if (!has(kHasSuns)) scene.constants.sunCount = 0u;
    if (!has(kHasLightTree)) scene.constants.lightNodeCount = 0u;
    if (!has(kHasEmitters)) scene.constants.emitterCount = 0u;
    if (!has(kHasSkyPicture)) scene.constants.skyWidth = 0u;
    if (!has(kHasSkyPicture)) scene.constants.skyDensity = 0.0f;
    return scene;
}

#include "kiln/gather/vulkan/traversal.glsl"

uint raysTraced = 0u;
float runBrightness = 0.0f;

uint pointIndex() { return slice.firstPoint + gl_GlobalInvocationID.x; }

void add(Contribution light, vec3 direction) {
    float brightness = brightnessOf(light.lux);
    if (!isCountable(brightness)) return;
    uint slot = pointIndex() * slice.scene.groupCount + light.group;
    sums[slot].lux += light.lux;
    sums[slot].moment += direction * brightness;
    runBrightness += brightness;
}

// `done` counts the sample that has just ended.
void finishSample(uint done) {
    if (!endsRun(done, slice.sampleCount, slice.runLength)) return;
    if (runBrightness > 0.0f) squares[pointIndex()] += runBrightness * runBrightness;
    runBrightness = 0.0f;
}

void report(uint steps, uint samples) {
    atomicAdd(tally.rays, raysTraced);
    atomicAdd(tally.steps, steps);
    atomicAdd(tally.samples, samples);
}

vec3 unshadowed(ShadowRay shadow) {
    if (!(largest(shadow.lux) > 0.0f)) return vec3(0.0f);
    ++raysTraced;
    uint found = anyHit(shadow.ray);
    if (!has(kHasTranslucent) || found != kRayFiltered) return found == kRayClear ? shadow.lux : vec3(0.0f);

    // Glass is crossed in order, so that each pane counts once and the product is always the same.
    for (uint layer = 0u; layer <= kMaxLayers; ++layer) {
        Hit hit = closestHit(shadow.ray);
        if (hit.triangle == kNone) return shadow.lux;
        shadow.lux *= surfaceAt(sceneTables(), hit.triangle, hit.weights).transmittance;
        shadow.ray = beyond(shadow.ray, hit);
    }
    return vec3(0.0f);
}
