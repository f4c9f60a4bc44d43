// The passes that trace only shadow rays. A step is one whole sample.
#include "driver.glsl"

void main() {
    if (!beginBlock(invocation())) return;
    Tables scene = sceneTables();
    if (job.pass == kPassDirect && facesAwayFromAllLight(scene, points[point])) done = last;

    for (uint end = min(done + job.steps, last); done < end; endSample()) {
        uint index = job.firstSample + done;
        Sampler rng = samplerFor(points[point], job.seed, index);
        SharedSampler joint = sharedSamplerFor(points[point], job.seed, index);
        SurfacePoint origin = sampleFootprint(points[point], job.pass, sample2D(rng, kDimensionFootprint), index);
        for (uint lightSet = 0u; lightSet < kLightSetCount; ++lightSet) {
            if (!samplesLightSet(scene, job.pass, lightSet)) continue;
            ShadowRay shadow = sampleForPass(scene, job.pass, lightSet, job.argument, uintBitsToFloat(job.argument),
                                             origin, sampleShared(joint, lightSet));
            if (!(largest(shadow.lux) > 0.0f)) continue;
            ++raysTraced;
            finishRay(shadow.ray, true);
            add(sumsForPass(job.pass, shadow, applyShadow(shadow.lux)), shadow.ray.direction);
        }
    }
    endBlock();
    endInvocation();
}
