// What both gather shaders share. One invocation serves one point, and adds its samples in order.
#extension GL_EXT_scalar_block_layout : require

#include "kiln/gather/vulkan/interface.h"

layout(local_size_x = kGroupSize) in;
layout(constant_id = 0) const uint kFeatures = 0u;
layout(scalar, push_constant) uniform SliceBlock { Slice slice; };

layout(scalar, binding = kBindingPoints) readonly buffer PointBlock { GatherPoint points[]; };
layout(scalar, binding = kBindingStates) buffer StateBlock { PointState states[]; };
layout(scalar, binding = kBindingSums) buffer SumBlock { vec3 sums[]; };  // LightSums, or harmonics.
layout(scalar, binding = kBindingMeasures) buffer MeasureBlock { float measures[]; };
layout(scalar, binding = kBindingLists) buffer ListBlock { uint lists[]; };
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
    if (!has(kHasGroups)) {
        scene.constants.groupCount = scene.constants.sumCount = 1u;
        scene.constants.fireGroup = 0u;
    }
    return scene;
}

#include "kiln/gather/vulkan/traversal.glsl"

uint point;
uint raysTraced = 0u;
float runBrightness;

// Finds this invocation's point. False if it has none.
bool beginPoint() {
    if (gl_GlobalInvocationID.x >= slice.pointCount) return false;
    uint place = slice.firstPoint + gl_GlobalInvocationID.x;
    point = slice.listRead == kNone ? place : lists[slice.listRead + place];
    runBrightness = states[point].runBrightness;
    return true;
}

// `done` is how many samples it has now had.
void endPoint(uint done) {
    atomicAdd(tally.rays, raysTraced);
    atomicAdd(tally.samples, done - states[point].samplesDone);
    if (done < slice.sampleCount) lists[slice.listWritten + atomicAdd(tally.unfinished, 1u)] = point;
    states[point].samplesDone = done;
    states[point].runBrightness = runBrightness;
}

uint measureIndex(uint which) { return point * measureCount(sceneTables().constants) + which; }

void add(Contribution light, vec3 direction) {
    float brightness = brightnessOf(light.lux);
    if (!isCountable(brightness)) return;
    SceneConstants scene = sceneTables().constants;
    uint sum = sumOf(scene, light.group, slice.pass == kPassDirect);
    if (sum == 0u) {
        runBrightness += brightness;
    } else {
        measures[measureIndex(runMeasure(scene, sum))] += brightness;
    }
    uint fire = scene.fireGroup != 0u ? light.group >> kGroupClassShift : 0u;
    if (fire != 0u) measures[measureIndex(classMeasure(scene, fire - 1u))] += brightness;
    uint slot = point * scene.sumCount + sum;
    if (slice.atProbes != 0u) {
        for (uint i = 0u; i < kHarmonics; ++i) sums[kHarmonics * slot + i] += projected(light.lux, direction, i);
    } else {
        sums[2u * slot] += light.lux;
        sums[2u * slot + 1u] += direction * brightness;
    }
}

// `done` counts the sample that has just ended.
void endSample(uint done) {
    if (!endsRun(done, slice.sampleCount, slice.runLength)) return;
    if (runBrightness > 0.0f) measures[measureIndex(0u)] += runBrightness * runBrightness;
    runBrightness = 0.0f;
    SceneConstants scene = sceneTables().constants;
    for (uint sum = 1u; sum < scene.sumCount; ++sum) {
        uint run = measureIndex(runMeasure(scene, sum));
        measures[measureIndex(sum)] += measures[run] * measures[run];
        measures[run] = 0.0f;
    }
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
