#version 460
// Cosine paths. A step is one vertex. An invocation whose path ends starts its next at once, which keeps its subgroup
// full; a path that is still going when the slice ends carries on in the next.
#include "kiln/gather/vulkan/driver.glsl"

layout(scalar, binding = kBindingCacheTriangles) readonly buffer CacheBlock { CacheTriangle cacheTriangles[]; };
layout(scalar, binding = kBindingCacheLux) readonly buffer CacheLuxBlock { vec3 cacheLux[]; };

bool readCache(Tables scene, Path path, Hit hit) {
    if (slice.cachePageSize == 0u || !mayReadCache(scene, path, hit, slice.maxBounces)) return false;
    uint texel = cacheTexelOf(cacheTriangles[hit.triangle], hit.weights, slice.cachePageSize);
    uint first = texel * cacheStride(scene.constants);
    if (texel == kNone || cacheLux[first].x < 0.0f) return false;
    uint groups = scene.constants.groupCount;
    for (uint group = 0u; group < groups; ++group)
        add(Contribution(reflected(path, cacheLux[first + group]), group), path.arrival);
    float fire = brightnessOf(reflected(path, cacheLux[first + scene.constants.fireGroup]));
    for (uint k = 0u; k < fireClassesOf(scene.constants) && isCountable(fire); ++k)
        measures[measureIndex(classMeasure(scene.constants, k))] += fire * cacheLux[first + groups + k / 3u][k % 3u];
    return true;
}

// Traces the path's ray and deals with what it finds. Returns whether the path goes on.
bool advance(Tables scene, inout Path path, Sampler numbers) {
    raysTraced += uint(path.layers == 0u);
    Hit hit = closestHit(path.ray);
    if (hit.triangle == kNone) {
        add(skyLight(scene, path), path.arrival);
        return false;
    }
    Surface surface = surfaceAt(scene, hit.triangle, hit.weights);
    if (has(kHasEmitters)) add(emittedLight(scene, path, hit, surface), path.arrival);
    if (has(kHasTranslucent) && passThrough(path, hit, surface, numbers, slice.maxBounces)) return true;
    if (!bounce(path, surface, slice.maxBounces) || readCache(scene, path, hit)) return false;

    SurfacePoint vertex = pointOfHit(scene, path.ray, hit);
    for (uint source = 0u; source < kSourceCount; ++source) {
        if (!hasSource(scene, source)) continue;
        ShadowRay shadow = aimAtSource(scene, source, vertex, numbers, sourceDimension(path.bounces, source));
        add(Contribution(reflected(path, unshadowed(shadow)), shadow.group), path.arrival);
    }
    if (!survives(scene, path, numbers, slice.maxBounces)) return false;
    scatter(path, vertex, drawDirection(numbers, path.bounces));
    return true;
}

void main() {
    if (!beginPoint()) return;
    Tables scene = sceneTables();
    Path path = states[point].path;
    bool live = states[point].pathIsLive != 0u;
    uint done = states[point].samplesDone;
    for (uint steps = 0u; steps < slice.steps && done < slice.sampleCount; ++steps) {
        uint index = slice.firstSample + done;
        Sampler numbers = samplerFor(points[point], slice.seed, index);
        if (!live) {
            SurfacePoint place = placeSample(points[point], random2(numbers, kDimensionFootprint), index);
            path = startPath(place, drawDirection(numbers, 0u));
        }
        live = advance(scene, path, numbers);
        if (!live) endSample(++done);
    }
    states[point].pathIsLive = uint(live);
    states[point].path = path;
    endPoint(done);
}
