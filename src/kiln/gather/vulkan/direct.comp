#version 460
// Direct light. A step is one whole sample.
#include "kiln/gather/vulkan/driver.glsl"

void main() {
    if (gl_GlobalInvocationID.x >= slice.pointCount) return;
    Tables scene = sceneTables();
    uint begin = states[pointIndex()].samplesDone;
    uint end = min(begin + slice.steps, slice.sampleCount);
    if (begin == end) return;

    for (uint index = slice.firstSample + begin; index < slice.firstSample + end; ++index) {
        Sampler numbers = samplerFor(points[pointIndex()], slice.seed, index);
        SurfacePoint place = placeSample(points[pointIndex()], numbers, index);
        for (uint source = 0u; source < kSourceCount; ++source) {
            if (!hasSource(scene, source)) continue;
            ShadowRay shadow = aimAtSource(scene, source, place, numbers, sourceDimension(0u, source));
            add(Contribution(unshadowed(shadow), shadow.group), shadow.ray.direction);
        }
        finishSample();
    }
    states[pointIndex()].samplesDone = end;
    report(end - begin, end - begin);
}
