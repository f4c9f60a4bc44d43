#version 460
// The passes that trace only shadow rays. A step is one whole sample.
#include "kiln/gather/vulkan/driver.glsl"

ShadowRay aim(Tables scene, uint source, SurfacePoint place, Sampler numbers) {
    if (slice.pass == kPassShadow) return aimAtLight(scene, slice.light, place, numbers, kDimensionSources);
    if (slice.pass == kPassOcclusion) return aimAtOccluders(place, numbers, slice.reachMetres);
    return aimAtSource(scene, source, place, numbers, sourceDimension(0u, source));
}

void main() {
    if (gl_GlobalInvocationID.x >= slice.pointCount) return;
    Tables scene = sceneTables();
    uint begin = states[pointIndex()].samplesDone;
    uint end = min(begin + slice.steps, slice.sampleCount);
    if (begin == end) return;
    runBrightness = states[pointIndex()].runBrightness;

    for (uint done = begin; done < end; ++done) {
        uint index = slice.firstSample + done;
        Sampler numbers = samplerFor(points[pointIndex()], slice.seed, index);
        SurfacePoint place = placeSample(points[pointIndex()], numbers, index);
        for (uint source = 0u; source < kSourceCount; ++source) {
            if (slice.pass == kPassDirect ? !hasSource(scene, source) : source > 0u) continue;
            ShadowRay shadow = aim(scene, source, place, numbers);
            vec3 arrived = unshadowed(shadow);
            add(slice.pass == kPassShadow ? maskSums(arrived, shadow.lux) : Contribution(arrived, shadow.group),
                shadow.ray.direction);
        }
        finishSample(done + 1u);
    }
    states[pointIndex()].samplesDone = end;
    states[pointIndex()].runBrightness = runBrightness;
    report(end - begin, end - begin);
}
