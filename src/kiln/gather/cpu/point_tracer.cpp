// That pass keeps the loops that draw directions from being vectorised, which costs a tenth of the speed.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-pre")
#endif

#include "kiln/gather/cpu/point_tracer.hpp"

#include "kiln/kernel/shadow_passes.h"

namespace kiln {

using namespace kernel;

// Random numbers for all lanes at once, in plain loops that the compiler turns into vector code.
class PointTracer::Draws {
public:
    void set(size_t lane, Sampler numbers, uint32_t bounces) {
        keys_[lane] = numbers.key;
        reversedIndices_[lane] = numbers.reversedIndex;
        bounces_[lane] = bounces;
    }

    void drawFootprints() {
        for (size_t i = 0; i < kLanes; ++i) {
            const vec2 u = random2({keys_[i], reversedIndices_[i]}, kDimensionFootprint);
            u_[i] = u.x;
            v_[i] = u.y;
        }
    }

    void drawDirections() {
        for (size_t i = 0; i < kLanes; ++i) {
            const vec3 drawn = drawDirection({keys_[i], reversedIndices_[i]}, bounces_[i]);
            x_[i] = drawn.x;
            y_[i] = drawn.y;
            z_[i] = drawn.z;
        }
    }

    Sampler numbers(size_t lane) const { return {keys_[lane], reversedIndices_[lane]}; }
    vec2 footprint(size_t lane) const { return {u_[lane], v_[lane]}; }
    vec3 direction(size_t lane) const { return {x_[lane], y_[lane], z_[lane]}; }

private:
    std::array<uint32_t, kLanes> keys_{}, reversedIndices_{}, bounces_{};
    std::array<float, kLanes> u_{}, v_{}, x_{}, y_{}, z_{};
};

// The kernel passes small vectors by value, which is slow through calls and free once inlined. Where the toolchain can
// choose by CPU at load time, there is also an AVX2 copy. It gives the same bits, since nothing is contracted.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
[[gnu::flatten, gnu::target_clones("avx2", "default")]]
#else
[[gnu::flatten]]
#endif
Tally PointTracer::advance(std::span<const uint32_t> points, uint32_t steps) {
    tally_ = {};
    if (job_.pass == GatherPass::Paths) {
        tracePaths(points, steps);
        return tally_;
    }
    for (const uint32_t point : points) {
        Lane lane{point, steps, &tile_.states[point]};
        traceShadows(lane);
    }
    return tally_;
}

void PointTracer::traceShadows(Lane& lane) {
    uint32_t& done = lane.state->samplesDone;
    if (job_.pass == GatherPass::Direct && facesAwayFromAllLight(tables_, job_.points[lane.point])) {
        tally_.samples += job_.sampleCount - std::exchange(done, job_.sampleCount);
    }
    const GatherPoint& point = job_.points[lane.point];
    const auto pass = uint32_t(job_.pass);
    Draws draws;
    for (uint32_t step = 0; step < lane.stepsLeft && done < job_.sampleCount; ++step) {
        const uint32_t index = job_.firstSample + done;
        if (step % kLanes == 0) {
            for (uint32_t i = 0; i < kLanes; ++i) draws.set(i, samplerFor(point, job_.seed, index + i), 0);
            draws.drawFootprints();
        }
        const SurfacePoint place = placeSample(point, draws.footprint(step % kLanes), index);
        const Sampler numbers = draws.numbers(step % kLanes);
        for (uint32_t source = 0; source < kSourceCount; ++source) {
            if (!tracesSource(tables_, pass, source)) continue;
            const ShadowRay shadow = aimForPass(tables_, pass, source, job_.light, job_.reachMetres, place, numbers);
            add(lane, sumsForPass(pass, shadow, unshadowed(shadow)), shadow.ray.direction);
        }
        endSample(lane);
    }
}

void PointTracer::tracePaths(std::span<const uint32_t> points, uint32_t steps) {
    std::array<Lane, kLanes> lanes;
    size_t busy = 0;
    for (size_t next = 0; next < points.size() || busy > 0;) {
        for (; busy < kLanes && next < points.size(); ++next)
            lanes[busy++] = {points[next], steps, &tile_.states[points[next]]};
        stepPaths({lanes.data(), busy});
        for (size_t i = busy; i-- > 0;) {
            if (--lanes[i].stepsLeft == 0 || lanes[i].state->samplesDone == job_.sampleCount) lanes[i] = lanes[--busy];
        }
    }
}

void PointTracer::stepPaths(std::span<Lane> lanes) {
    startPaths(lanes);
    for (Lane& lane : lanes) {
        tally_.rays += lane.state->path.layers == 0;
        lane.hit = scene_.closestHit(lane.state->path.ray);
    }
    for (const Lane& lane : lanes) prefetchShading(lane.hit);
    for (Lane& lane : lanes) meetSurface(lane);

    for (uint32_t source = 0; source < kSourceCount; ++source) {
        if (!hasSource(tables_, source)) continue;
        for (Lane& lane : lanes) {
            if (!lane.reflects) continue;
            const uint32_t dimension = sourceDimension(lane.state->path.bounces, source);
            lane.shadow = aimAtSource(tables_, source, lane.vertex, lane.numbers, dimension);
        }
        for (Lane& lane : lanes) {
            if (!lane.reflects) continue;
            const Path& path = lane.state->path;
            add(lane, {reflected(path, unshadowed(lane.shadow)), lane.shadow.group}, path.arrival);
        }
    }
    scatterPaths(lanes);
}

void PointTracer::startPaths(std::span<Lane> lanes) {
    Draws draws;
    for (size_t i = 0; i < lanes.size(); ++i) {
        Lane& lane = lanes[i];
        lane.numbers = samplerFor(job_.points[lane.point], job_.seed, job_.firstSample + lane.state->samplesDone);
        draws.set(i, lane.numbers, 0);
    }
    draws.drawFootprints();
    draws.drawDirections();
    for (size_t i = 0; i < lanes.size(); ++i) {
        PointState& state = *lanes[i].state;
        if (std::exchange(state.pathIsLive, 1)) continue;
        const uint32_t index = job_.firstSample + state.samplesDone;
        state.path = startPath(placeSample(job_.points[lanes[i].point], draws.footprint(i), index), draws.direction(i));
    }
}

void PointTracer::scatterPaths(std::span<Lane> lanes) {
    Draws draws;
    for (size_t i = 0; i < lanes.size(); ++i) draws.set(i, lanes[i].numbers, lanes[i].state->path.bounces);
    draws.drawDirections();
    for (size_t i = 0; i < lanes.size(); ++i) {
        Lane& lane = lanes[i];
        if (!lane.reflects) continue;
        Path& path = lane.state->path;
        survives(tables_, path, lane.numbers, job_.maxBounces) ? scatter(path, lane.vertex, draws.direction(i))
                                                               : endSample(lane);
    }
}

void PointTracer::endSample(Lane& lane) {
    PointState& state = *lane.state;
    state.pathIsLive = 0;
    ++tally_.samples;
    if (!endsRun(++state.samplesDone, job_.sampleCount, job_.runLength)) return;
    for (uint32_t sum = 0; sum < tables_.constants.sumCount; ++sum) {
        const float brightness = std::exchange(runOf(lane, sum), 0);
        measure(lane, sum) += brightness * brightness;
    }
}

float& PointTracer::measure(const Lane& lane, uint32_t which) const {
    return tile_.sums->measures[(tile_.first + lane.point) * measureCount(tables_.constants) + which];
}

float& PointTracer::runOf(const Lane& lane, uint32_t sum) const {
    return sum == 0 ? lane.state->runBrightness : measure(lane, runMeasure(tables_.constants, sum));
}

void PointTracer::prefetchShading(const Hit& hit) const {
    if (hit.triangle == kNone) return;
    const PackedTriangle& triangle = tables_.triangles[hit.triangle];
    const PackedTexture& texture = tables_.materials[triangle.material].colourTexture;
    if (texture.width > 0) {
        const vec2 uv = uvAt(triangle.uv[0], triangle.uv[1], triangle.uv[2], hit.weights);
        __builtin_prefetch(&tables_.colourTexels[texelIndex(texture, uv)]);
    }
    const uint32_t texel =
        cache_ ? cacheTexelOf(cache_->triangles[hit.triangle], hit.weights, cache_->pageSize) : kNone;
    if (texel != kNone) __builtin_prefetch(&cache_->lux[size_t(texel) * cacheStride(tables_.constants)]);
}

void PointTracer::meetSurface(Lane& lane) {
    Path& path = lane.state->path;
    const Hit hit = lane.hit;
    lane.reflects = false;
    if (hit.triangle == kNone) {
        add(lane, skyLight(tables_, path), path.arrival);
        return endSample(lane);
    }
    const Surface surface = surfaceAt(tables_, hit.triangle, hit.weights);
    add(lane, emittedLight(tables_, path, hit, surface), path.arrival);
    if (passThrough(path, hit, surface, lane.numbers, job_.maxBounces)) return;
    if (!bounce(path, surface, job_.maxBounces) || readCache(lane)) return endSample(lane);
    lane.reflects = true;
    lane.vertex = pointOfHit(tables_, path.ray, hit);
}

bool PointTracer::readCache(Lane& lane) {
    const Path& path = lane.state->path;
    if (!cache_ || !mayReadCache(tables_, path, lane.hit, job_.maxBounces)) return false;
    const uint32_t texel = cacheTexelOf(cache_->triangles[lane.hit.triangle], lane.hit.weights, cache_->pageSize);
    if (texel == kNone) return false;
    const SceneConstants& scene = tables_.constants;
    const vec3* lux = &cache_->lux[size_t(texel) * cacheStride(scene)];
    if (lux->x < 0) return false;
    for (uint32_t group = 0; group < scene.groupCount; ++group)
        add(lane, {reflected(path, lux[group]), group}, path.arrival);
    const float fire = scene.fireGroup != 0 ? brightnessOf(reflected(path, lux[scene.fireGroup])) : 0;
    for (uint32_t k = 0; isCountable(fire) && k < kFireClasses; ++k)
        measure(lane, classMeasure(scene, k)) += fire * lux[scene.groupCount + k / 3][int(k % 3)];
    return true;
}

vec3 PointTracer::unshadowed(const ShadowRay& shadow) {
    if (!(largest(shadow.lux) > 0)) return vec3(0);
    ++tally_.rays;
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

void PointTracer::add(Lane& lane, const Contribution& light, vec3 direction) const {
    const float brightness = brightnessOf(light.lux);
    if (!isCountable(brightness)) return;
    const SceneConstants& scene = tables_.constants;
    const uint32_t sum = sumOf(scene, light.group, job_.pass == GatherPass::Direct);
    runOf(lane, sum) += brightness;
    if (const uint32_t fire = light.group >> kGroupClassShift)
        measure(lane, classMeasure(scene, fire - 1)) += brightness;
    const size_t slot = (tile_.first + lane.point) * scene.sumCount + sum;
    if (job_.atProbes) {
        for (uint32_t i = 0; i < kHarmonics; ++i) tile_.sums->harmonics[slot][i] += projected(light.lux, direction, i);
    } else {
        tile_.sums->light[slot].lux += light.lux;
        tile_.sums->light[slot].moment += direction * brightness;
    }
}

}  // namespace kiln
