#include "kiln/gather/cpu/point_tracer.hpp"

namespace kiln {

using namespace kernel;

namespace {

// Under suns alone that is half of all points, and placing their samples costs a good part of what a ray does.
bool facesAwayFromAllLight(const Tables& tables, const GatherPoint& point) {
    return !hasSource(tables, kSourceTree) && !hasSource(tables, kSourceSky) && !(point.flags & kPointTwoSided) &&
           pickSun(tables, point.normal, 0).probability == 0;
}

}  // namespace

// The kernel passes small vectors by value, which is slow through calls and free once inlined. Where the toolchain can
// choose by CPU at load time, there is also an AVX2 copy. It gives the same bits, since nothing is contracted.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
[[gnu::flatten, gnu::target_clones("avx2", "default")]]
#else
[[gnu::flatten]]
#endif
float PointTracer::gather(const GatherPoint& point, LightSum* sums) {
    if (job_.pass == GatherPass::Direct && facesAwayFromAllLight(tables_, point)) return 0;
    sums_ = sums;
    float squares = 0;
    for (uint32_t done = 0; done < job_.sampleCount; ++done) {
        const uint32_t index = job_.firstSample + done;
        const Sampler numbers = samplerFor(point, job_.seed, index);
        const SurfacePoint place = placeSample(point, numbers, index);
        switch (job_.pass) {
            case GatherPass::Direct: sampleDirect(place, numbers); break;
            case GatherPass::Paths: samplePath(place, numbers); break;
            default: sampleVisibility(place, numbers);
        }
        if (!endsRun(done + 1, job_.sampleCount, job_.runLength)) continue;
        squares += runBrightness_ * runBrightness_;
        runBrightness_ = 0;
    }
    return squares;
}

void PointTracer::sampleDirect(const SurfacePoint& point, Sampler numbers) {
    for (uint32_t source = 0; source < kSourceCount; ++source) {
        if (!hasSource(tables_, source)) continue;
        const ShadowRay shadow = aimAtSource(tables_, source, point, numbers, sourceDimension(0, source));
        add({unshadowed(shadow), shadow.group}, shadow.ray.direction);
    }
}

void PointTracer::sampleVisibility(const SurfacePoint& point, Sampler numbers) {
    const bool ofLight = job_.pass == GatherPass::Shadow;
    const ShadowRay shadow = ofLight ? aimAtLight(tables_, job_.light, point, numbers, kDimensionSources)
                                     : aimAtOccluders(point, numbers, job_.reachMetres);
    const vec3 arrived = unshadowed(shadow);
    add(ofLight ? maskSums(arrived, shadow.lux) : Contribution{arrived, 0}, shadow.ray.direction);
}

void PointTracer::samplePath(const SurfacePoint& point, Sampler numbers) {
    Path path = startPath(point, numbers);
    while (true) {
        rays_ += path.layers == 0;
        const Hit hit = scene_.closestHit(path.ray);
        if (hit.triangle == kNone) return add(skyLight(tables_, path), path.arrival);

        const Surface surface = surfaceAt(tables_, hit.triangle, hit.weights);
        add(emittedLight(tables_, path, hit, surface), path.arrival);
        if (passThrough(path, hit, surface, numbers, job_.maxBounces)) continue;
        if (!bounce(path, surface, job_.maxBounces) || readCache(path, hit)) return;

        const SurfacePoint vertex = pointOfHit(tables_, path.ray, hit);
        for (uint32_t source = 0; source < kSourceCount; ++source) {
            if (!hasSource(tables_, source)) continue;
            const ShadowRay shadow =
                aimAtSource(tables_, source, vertex, numbers, sourceDimension(path.bounces, source));
            add({reflected(path, unshadowed(shadow)), shadow.group}, path.arrival);
        }
        if (!survives(tables_, path, numbers, job_.maxBounces)) return;
        scatter(path, vertex, numbers);
    }
}

bool PointTracer::readCache(const Path& path, const Hit& hit) {
    if (!cache_ || !mayReadCache(tables_, path, hit, job_.maxBounces)) return false;
    const uint32_t texel = cacheTexelOf(cache_->triangles[hit.triangle], hit.weights, cache_->pageSize);
    if (texel == kNone) return false;
    const uint32_t groups = tables_.constants.groupCount;
    const vec3* lux = &cache_->lux[size_t(texel) * groups];
    if (lux->x < 0) return false;
    for (uint32_t group = 0; group < groups; ++group) add({reflected(path, lux[group]), group}, path.arrival);
    return true;
}

vec3 PointTracer::unshadowed(const ShadowRay& shadow) {
    if (!(largest(shadow.lux) > 0)) return vec3(0);
    ++rays_;
    const uint32_t found = scene_.anyHit(shadow.ray);
    if (found != kRayFiltered) return found == kRayClear ? shadow.lux : vec3(0);

    // Glass is crossed in order, so that each pane counts once and the product is always the same.
    vec3 lux = shadow.lux;
    Ray ray = shadow.ray;
    for (uint32_t layer = 0; layer <= kMaxLayers; ++layer) {
        const Hit hit = ray.start < ray.end ? scene_.closestHit(ray) : Hit{kNone, 0, vec2(0)};
        if (hit.triangle == kNone) return lux;
        lux *= surfaceAt(tables_, hit.triangle, hit.weights).transmittance;
        ray = beyond(ray, hit);
    }
    return vec3(0);
}

void PointTracer::add(const Contribution& light, vec3 direction) {
    const float brightness = brightnessOf(light.lux);
    if (!isCountable(brightness)) return;
    sums_[light.group].lux += light.lux;
    sums_[light.group].moment += direction * brightness;
    runBrightness_ += brightness;
}

}  // namespace kiln
