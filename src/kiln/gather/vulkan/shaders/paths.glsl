// The path-tracing megakernel, with path regeneration: each invocation starts its next ray, of whichever kind, as soon
// as its last has ended, which keeps its subgroup full. For the same reason its threads are persistent: one that is
// done with a block fetches another (Aila and Laine, "Understanding the Efficiency of Ray Traversal on GPUs", 2009).
// A step is one vertex, and a path that has used up its steps carries on in the next sweep.
#include "driver.glsl"

layout(scalar, binding = kBindingCacheInstances) readonly buffer CacheInstanceBlock { CacheInstance cacheInstances[]; };
layout(scalar, binding = kBindingCacheTriangles) readonly buffer CacheBlock { CacheTriangle cacheTriangles[]; };
layout(scalar, binding = kBindingCacheLux) readonly buffer CacheLuxBlock { vec3 cacheLux[]; };

bool readCache(Tables scene, Path path, Hit hit, bool farSide) {
    if (job.cachePageSize == 0u || !mayReadCache(path, job.maxBounces)) return false;
    bool front = hitsFront(scene, path.ray, hit) != farSide;
    CacheInstance instance = CacheInstance(0u, 0u, vec2(0.0f));
    if (hasInstances()) instance = cacheInstances[hit.instance];
    CacheTriangle node = cacheTriangles[hit.triangle + instance.nodeOffset];
    while (isInnerNode(node)) node = cacheTriangles[childOf(node, hit.barycentrics, front)];
    uint texel = cacheTexelOf(node, instance, hit.barycentrics, front, job.cachePageSize);
    uint first = texel * cacheStride(scene.constants);
    if (texel == kNone || cacheLux[first].x < 0.0f) return false;
    uint groups = scene.constants.groupCount;
    for (uint group = 0u; group < groups; ++group)
        add(Contribution(reflectedLux(path, cacheLux[first + group]), group), path.arrival);
    float fire = brightnessOf(reflectedLux(path, cacheLux[first + scene.constants.fireGroup]));
    for (uint k = 0u; k < fireClassesOf(scene.constants) && isValidSample(fire); ++k)
        stats[statIndex(fireClassStatIndex(scene.constants, k))] += fire * cacheLux[first + groups + k / 3u][k % 3u];
    return true;
}

Path path;  // While a ray is under way, its origin is in `query` alone, which saves registers.
bool live;
uint stepsLeft;

// The kind of ray in flight: a light set's index for a shadow ray, or one of these.
const uint kPathRay = kLightSetCount;
const uint kNoRay = kLightSetCount + 1u;
uint rayKind = kNoRay;
Contribution unoccluded;  // The unoccluded contribution of the shadow ray in flight.

Sampler currentSampler() { return samplerFor(points[point], job.seed, job.firstSample + done); }

// Returns whether the path scatters, and if so moves the query's origin to the hit. If not, it has either passed
// through or ended.
bool shadeHit(Tables scene, Sampler rng) {
    Hit hit = query.hit;
    path.ray = query.ray;
    path.ray.end = kFar;
    live = false;
    if (hit.triangle == kNone) {
        add(skyLight(scene, path), path.arrival);
        return false;
    }
    Surface surface = surfaceAt(scene, hit.triangle, hit.barycentrics);
    if (has(kHasTransmission)) path.throughput *= transmittanceTo(scene, path.ray, hit, path.medium);
    if (has(kHasEmitters)) add(emittedLight(scene, path, hit, surface), path.arrival);
    live = has(kHasTranslucent) && passThrough(scene, path, hit, surface, rng, job.maxBounces);
    query.ray = path.ray;
    if (live) return false;
    BsdfSample lobe = sampleBsdf(path, surface, rng);
    if (!bounce(path, lobe, job.maxBounces) || readCache(scene, path, hit, lobe.transmits)) return false;
    SurfacePoint vertex = spawnPoint(scene, path.ray, hit, lobe.transmits);
    query.ray.origin = vertex.position;
    path.normal = vertex.normal;
    return true;
}

// Shades the ray that has ended, and makes the next of its path, if there is one.
Ray advancePath(Tables scene) {
    Sampler rng = currentSampler();
    bool scatters = rayKind < kPathRay;
    if (scatters) add(Contribution(applyShadow(unoccluded.lux), unoccluded.group), path.arrival);
    if (rayKind == kPathRay) scatters = shadeHit(scene, rng);
    SurfacePoint vertex = SurfacePoint(query.ray.origin, path.normal, path.normal);
    Ray next = query.ray;

    // Next-event estimation, one light set at a time. Russian roulette and BRDF sampling follow the last.
    uint firstLightSet = rayKind < kPathRay ? rayKind + 1u : 0u;
    rayKind = kPathRay;
    for (uint lightSet = 0u; lightSet < kLightSetCount; ++lightSet) {
        if (!hasLightSet(scene, lightSet) || !scatters || lightSet < firstLightSet) continue;
        ShadowRay shadow =
            sampleLight(scene, lightSet, vertex, sample2D(rng, lightSetDimension(path.bounces, lightSet)));
        if (!(largest(shadow.lux) > 0.0f)) continue;
        unoccluded = Contribution(reflectedLux(path, shadow.lux), shadow.group);
        next = shadow.ray;
        rayKind = lightSet;
        scatters = false;
    }
    if (rayKind != kPathRay) return next;
    --stepsLeft;
    if (scatters) live = survivesRoulette(scene, path, rng, job.maxBounces);
    if (!live) endSample();
    if (!live || !scatters) return next;
    scatter(path, vertex, sampleLocalDirection(rng, path.bounces));
    return path.ray;
}

Ray startNextPath() {
    uint index = job.firstSample + done;
    path = startPath(sampleFootprint(points[point], kPassPaths, sample2D(currentSampler(), kDimensionFootprint), index),
                     sampleFirstDirection(sharedSamplerFor(points[point], job.seed, index)));
    live = true;
    return path.ray;
}

// Saves the block's path, with `next` as its ray, and returns the number of another block.
uint leaveBlock(Ray next) {
    path.ray = next;
    if (!has(kHasTransmission)) path.medium = kNone;  // Frees its register.
    if (done < last) states[block].pathIsLive = uint(live);
    if (live) states[block].path = path;
    endBlock();
    return invocations() + atomicAdd(counters.fetched, 1u) - job.firstBlock;
}

// False if this dispatch has no more work.
bool beginNextRay() {
    bool isFirst = rayKind == kNoRay;
    Ray next = query.ray;
    if (!isFirst) next = advancePath(sceneTables());
    if (isFirst || stepsLeft == 0u || done == last) {
        if (!beginBlock(isFirst ? invocation() : leaveBlock(next))) return false;
        live = states[block].pathIsLive != 0u;
        if (live) path = states[block].path;
        next = path.ray;
        stepsLeft = job.steps;
        rayKind = kPathRay;
    }
    if (!live && rayKind == kPathRay) next = startNextPath();
    raysTraced += uint(rayKind != kPathRay || path.layers == 0u);
    beginRay(next, rayKind != kPathRay);
    return true;
}

void main() {
    for (bool idle = true; !idle || beginNextRay();) idle = continueRay();
    endInvocation();
}
