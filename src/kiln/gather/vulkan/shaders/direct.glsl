// The passes that trace only shadow rays. A step is one whole sample.
#include "driver.glsl"

void main() {
    if (!beginPoint()) return;
    Tables scene = sceneTables();
    uint done = states[point].samplesDone;
    if (slice.pass == kPassDirect && facesAwayFromAllLight(scene, points[point])) done = slice.sampleCount;

    for (uint end = min(done + slice.steps, slice.sampleCount); done < end; endSample(++done)) {
        uint index = slice.firstSample + done;
        Sampler numbers = samplerFor(points[point], slice.seed, index);
        SurfacePoint place = placeSample(points[point], random2(numbers, kDimensionFootprint), index);
        for (uint source = 0u; source < kSourceCount; ++source) {
            if (!tracesSource(scene, slice.pass, source)) continue;
            ShadowRay shadow = aimForPass(scene, slice.pass, source, slice.light, slice.reachMetres, place, numbers);
            if (!(largest(shadow.lux) > 0.0f)) continue;
            ++raysTraced;
            finishRay(shadow.ray, true);
            add(sumsForPass(slice.pass, shadow, unshadowed(shadow.lux)), shadow.ray.direction);
        }
    }
    endPoint(done);
}
