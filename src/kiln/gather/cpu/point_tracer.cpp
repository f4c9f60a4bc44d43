// GCC's partial redundancy elimination stops the sampling loops from being vectorised, which costs 10% of the speed.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-pre", "no-tree-slp-vectorize")
#endif

#include "kiln/gather/cpu/point_tracer.hpp"

#include "kiln/core/lanes.hpp"
#include "kiln/gather/cpu/light_selection.hpp"
#include "kiln/kernel/shadow_passes.h"

namespace kiln {

using namespace kernel;

namespace {

// GCC deletes a function or a loop that does nothing but prefetch.
void prefetchLine(const void* address) {
    __builtin_prefetch(address);
    asm volatile("");
}

}  // namespace

// Random numbers for all lanes at once, in plain loops that the compiler turns into vector code.
class PointTracer::LaneSamples {
public:
    void set(size_t lane, Sampler rng, uint32_t bounces) {
        keys_[lane] = rng.key;
        reversedIndices_[lane] = rng.reversedIndex;
        bounces_[lane] = bounces;
    }

    void setFirst(size_t lane, Sampler rng, SharedSampler joint) {
        set(lane, rng, 0);
        sharedKeys_[lane] = joint.key;
        sharedIndices_[lane] = joint.index;
    }

    void drawFootprints(size_t count) {
        for (size_t i = 0; i < padded(count); ++i) {
            const vec2 u = sample2D({keys_[i], reversedIndices_[i]}, kDimensionFootprint);
            u_[i] = u.x;
            v_[i] = u.y;
        }
    }

    void drawFirstDirections(size_t count) {
        for (size_t i = 0; i < padded(count); ++i) store(i, sampleFirstDirection({sharedKeys_[i], sharedIndices_[i]}));
    }

    void drawDirections(size_t count) {
        for (size_t i = 0; i < padded(count); ++i)
            store(i, sampleLocalDirection({keys_[i], reversedIndices_[i]}, bounces_[i]));
    }

    void drawForFirstLight(size_t count, uint32_t lightSet) {
        for (size_t i = 0; i < padded(count); ++i)
            store(i, vec3(sampleShared({sharedKeys_[i], sharedIndices_[i]}, lightSet), 0));
    }

    void drawForLight(size_t count, uint32_t lightSet) {
        for (size_t i = 0; i < padded(count); ++i)
            store(i, vec3(sample2D({keys_[i], reversedIndices_[i]}, lightSetDimension(bounces_[i], lightSet)), 0));
    }

    vec2 footprint(size_t lane) const { return {u_[lane], v_[lane]}; }

    // The direction, or the numbers for a light, that was drawn last.
    vec3 drawn(size_t lane) const { return {x_[lane], y_[lane], z_[lane]}; }

private:
    static size_t padded(size_t count) { return (count + 7) / 8 * 8; }

    void store(size_t lane, vec3 values) {
        x_[lane] = values.x;
        y_[lane] = values.y;
        z_[lane] = values.z;
    }

    std::array<uint32_t, kLanes> keys_{}, reversedIndices_{}, bounces_{}, sharedKeys_{}, sharedIndices_{};
    std::array<float, kLanes> u_, v_, x_, y_, z_;
};

// The kernel passes small vectors by value, which is slow through calls and free once inlined.
KILN_HOT_LOOP SweepCounters PointTracer::advance(std::span<const uint32_t> points, uint32_t steps) {
    counters_ = {};
    if (job_.pass == GatherPass::Paths) {
        tracePaths(points, steps);
        return counters_;
    }
    for (const uint32_t point : points) {
        Lane lane{point, steps, &tile_.states[point]};
        traceShadows(lane);
    }
    return counters_;
}

void PointTracer::traceShadows(Lane& lane) {
    uint32_t& done = lane.state->samplesDone;
    if (job_.pass == GatherPass::Direct && facesAwayFromAllLight(tables_, job_.points[lane.point])) {
        counters_.samples += job_.sampleCount - std::exchange(done, job_.sampleCount);
    }
    const GatherPoint& point = job_.points[lane.point];
    const auto pass = uint32_t(job_.pass);
    LaneSamples samples;
    std::array<SurfacePoint, kLanes> origins;
    std::array<std::array<ShadowRay, kLanes>, kLightSetCount> shadows;
    std::array<std::array<vec3, kLanes>, kLightSetCount> arriving;
    while (const uint32_t count = std::min({uint32_t(kLanes), lane.stepsLeft, job_.sampleCount - done})) {
        const uint32_t first = job_.firstSample + done;
        lane.stepsLeft -= count;
        for (uint32_t i = 0; i < count; ++i)
            samples.setFirst(i, samplerFor(point, job_.seed, first + i), sharedSamplerFor(point, job_.seed, first + i));
        samples.drawFootprints(count);
        for (uint32_t i = 0; i < count; ++i) origins[i] = sampleFootprint(point, pass, samples.footprint(i), first + i);
        for (uint32_t lightSet = 0; lightSet < kLightSetCount; ++lightSet) {
            if (!samplesLightSet(tables_, pass, lightSet)) continue;
            samples.drawForFirstLight(count, lightSet);
            if (job_.pass == GatherPass::Direct) {
                sampleLights({origins.data(), count}, lightSet, samples, shadows[lightSet].data());
            } else {
                for (uint32_t i = 0; i < count; ++i)
                    shadows[lightSet][i] = sampleForPass(tables_, pass, lightSet, job_.light, job_.reachMetres,
                                                         origins[i], samples.drawn(i));
            }
            traceShadowRays({shadows[lightSet].data(), count}, arriving[lightSet].data());
        }
        for (uint32_t i = 0; i < count; ++i) {
            for (uint32_t lightSet = 0; lightSet < kLightSetCount; ++lightSet) {
                const ShadowRay& shadow = shadows[lightSet][i];
                if (samplesLightSet(tables_, pass, lightSet))
                    add(lane, sumsForPass(pass, shadow, arriving[lightSet][i]), shadow.ray.direction);
            }
            endSample(lane);
        }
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
    std::array<Ray, kLanes> rays;
    std::array<Hit, kLanes> hits;
    for (size_t i = 0; i < lanes.size(); ++i) {
        counters_.rays += lanes[i].state->path.layers == 0;
        rays[i] = lanes[i].state->path.ray;
    }
    traversal_.closestHits({rays.data(), lanes.size()}, hits.data());
    // Each loop starts the loads that the next one needs.
    for (size_t i = 0; i < lanes.size(); ++i) prefetchSurface(hits[i]);
    for (size_t i = 0; cache_ && i < lanes.size(); ++i) findCacheTexel(lanes[i], hits[i]);

    LaneSamples samples;
    std::array<Lane*, kLanes> scattered;
    size_t count = 0;
    for (size_t i = 0; i < lanes.size(); ++i) {
        if (!shadeHit(lanes[i], hits[i])) continue;
        samples.set(count, lanes[i].rng, lanes[i].state->path.bounces);
        scattered[count++] = &lanes[i];
    }
    for (uint32_t lightSet = 0; lightSet < kLightSetCount; ++lightSet) {
        if (hasLightSet(tables_, lightSet)) estimateDirectLight({scattered.data(), count}, lightSet, samples);
    }
    scatterPaths({scattered.data(), count}, samples);
}

void PointTracer::startPaths(std::span<Lane> lanes) {
    LaneSamples samples;
    std::array<Lane*, kLanes> idle;
    size_t count = 0;
    for (Lane& lane : lanes) {
        const GatherPoint& point = job_.points[lane.point];
        const uint32_t index = job_.firstSample + lane.state->samplesDone;
        lane.rng = samplerFor(point, job_.seed, index);
        samples.setFirst(count, lane.rng, sharedSamplerFor(point, job_.seed, index));
        idle[count] = &lane;
        count += std::exchange(lane.state->pathIsLive, 1) == 0;
    }
    samples.drawFootprints(count);
    samples.drawFirstDirections(count);
    for (size_t i = 0; i < count; ++i) {
        PointState& state = *idle[i]->state;
        const uint32_t index = job_.firstSample + state.samplesDone;
        state.path = startPath(sampleFootprint(job_.points[idle[i]->point], kPassPaths, samples.footprint(i), index),
                               samples.drawn(i));
    }
}

// As kernel::sampleLight at each point, with the numbers that were drawn last.
void PointTracer::sampleLights(std::span<const SurfacePoint> points, uint32_t lightSet, const LaneSamples& samples,
                               ShadowRay* shadows) const {
    if (lightSet != kLightSetTree) {
        for (size_t i = 0; i < points.size(); ++i)
            shadows[i] = sampleLight(tables_, lightSet, points[i], samples.drawn(i));
        return;
    }
    std::array<float, kLanes> choices;
    std::array<SampledLight, kLanes> selected;
    for (size_t i = 0; i < points.size(); ++i) choices[i] = samples.drawn(i).x;
    selectLights(tables_, points, choices.data(), selected.data());
    for (size_t i = 0; i < points.size(); ++i)
        shadows[i] = sampleSelectedLight(tables_, points[i], selected[i], {choices[i], samples.drawn(i).y});
}

void PointTracer::estimateDirectLight(std::span<Lane* const> lanes, uint32_t lightSet, LaneSamples& samples) {
    std::array<ShadowRay, kLanes> shadows;
    std::array<vec3, kLanes> arriving;
    std::array<SurfacePoint, kLanes> vertices;
    for (size_t i = 0; i < lanes.size(); ++i) vertices[i] = lanes[i]->vertex;
    samples.drawForLight(lanes.size(), lightSet);
    sampleLights({vertices.data(), lanes.size()}, lightSet, samples, shadows.data());
    traceShadowRays({shadows.data(), lanes.size()}, arriving.data());
    for (size_t i = 0; i < lanes.size(); ++i) {
        const Path& path = lanes[i]->state->path;
        add(*lanes[i], {reflectedLux(path, arriving[i]), shadows[i].group}, path.arrival);
    }
}

void PointTracer::scatterPaths(std::span<Lane* const> lanes, LaneSamples& samples) {
    samples.drawDirections(lanes.size());
    for (size_t i = 0; i < lanes.size(); ++i) {
        Lane& lane = *lanes[i];
        Path& path = lane.state->path;
        survivesRoulette(tables_, path, lane.rng, job_.maxBounces) ? scatter(path, lane.vertex, samples.drawn(i))
                                                                   : endSample(lane);
    }
}

void PointTracer::endSample(Lane& lane) {
    PointState& state = *lane.state;
    state.pathIsLive = 0;
    ++counters_.samples;
    if (!endsBatch(++state.samplesDone, job_.sampleCount, job_.batchSize)) return;
    for (uint32_t sum = 0; sum < tables_.constants.sumCount; ++sum) {
        const float brightness = std::exchange(batchBrightnessOf(lane, sum), 0);
        statOf(lane, sum) += brightness * brightness;
    }
}

float& PointTracer::statOf(const Lane& lane, uint32_t which) const {
    return tile_.sums->stats[(tile_.first + lane.point) * statCount(tables_.constants) + which];
}

float& PointTracer::batchBrightnessOf(const Lane& lane, uint32_t sum) const {
    return sum == 0 ? lane.state->batchBrightness : statOf(lane, batchStatIndex(tables_.constants, sum));
}

void PointTracer::prefetchSurface(const Hit& hit) const {
    if (hit.triangle == kNone) return;
    if (cache_) prefetchLine(&cache_->layout.rootOf(hit));
    const PackedTriangle& triangle = tables_.triangles[hit.triangle];
    const PackedTexture& texture = tables_.materials[triangle.material].colourTexture;
    if (texture.width > 0) {
        const vec2 uv = uvAt(triangle.uv[0], triangle.uv[1], triangle.uv[2], hit.barycentrics);
        prefetchLine(&tables_.colourTexels[texelIndex(texture, uv)]);
    }
}

void PointTracer::findCacheTexel(Lane& lane, const Hit& hit) const {
    if (hit.triangle == kNone) return;
    lane.cacheTexel = cache_->layout.texelAt(hit, hitsFront(tables_, lane.state->path.ray, hit));
    if (lane.cacheTexel != kNone) prefetchLine(&cache_->lux[size_t(lane.cacheTexel) * cacheStride(tables_.constants)]);
}

// Returns whether the path scatters at the hit. If not, it has either passed through or ended.
bool PointTracer::shadeHit(Lane& lane, const Hit& hit) {
    Path& path = lane.state->path;
    if (hit.triangle == kNone) {
        add(lane, skyLight(tables_, path), path.arrival);
    } else {
        const Surface surface = surfaceAt(tables_, hit.triangle, hit.barycentrics);
        if (tables_.constants.hasTransmission) path.throughput *= transmittanceTo(tables_, path.ray, hit, path.medium);
        add(lane, emittedLight(tables_, path, hit, surface), path.arrival);
        if (passThrough(tables_, path, hit, surface, lane.rng, job_.maxBounces)) return false;
        const BsdfSample lobe = sampleBsdf(path, surface, lane.rng);
        if (bounce(path, lobe, job_.maxBounces) && !readCache(lane, hit, lobe.transmits)) {
            lane.vertex = spawnPoint(tables_, path.ray, hit, lobe.transmits);
            return true;
        }
    }
    endSample(lane);
    return false;
}

bool PointTracer::readCache(Lane& lane, const Hit& hit, bool farSide) {
    const Path& path = lane.state->path;
    if (!cache_ || !mayReadCache(path, job_.maxBounces)) return false;
    const uint32_t texel = farSide ? cache_->layout.texelAt(hit, !hitsFront(tables_, path.ray, hit)) : lane.cacheTexel;
    if (texel == kNone) return false;
    const SceneConstants& scene = tables_.constants;
    const vec3* lux = &cache_->lux[size_t(texel) * cacheStride(scene)];
    if (lux->x < 0) return false;
    for (uint32_t group = 0; group < scene.groupCount; ++group)
        add(lane, {reflectedLux(path, lux[group]), group}, path.arrival);
    const float fire = scene.fireGroup != 0 ? brightnessOf(reflectedLux(path, lux[scene.fireGroup])) : 0;
    for (uint32_t k = 0; isValidSample(fire) && k < kFireClasses; ++k)
        statOf(lane, fireClassStatIndex(scene, k)) += fire * lux[scene.groupCount + k / 3][int(k % 3)];
    return true;
}

void PointTracer::traceShadowRays(std::span<const ShadowRay> shadows, vec3* lux) {
    std::array<Ray, kLanes> rays;
    std::array<uint32_t, kLanes> owners, found;
    size_t count = 0;
    for (uint32_t i = 0; i < shadows.size(); ++i) {
        lux[i] = vec3(0);
        rays[count] = shadows[i].ray;
        owners[count] = i;
        count += largest(shadows[i].lux) > 0;
    }
    counters_.rays += uint32_t(count);
    traversal_.anyHits({rays.data(), count}, found.data());
    for (size_t i = 0; i < count; ++i) {
        const ShadowRay& shadow = shadows[owners[i]];
        if (found[i] != kRayBlocked) lux[owners[i]] = found[i] == kRayClear ? shadow.lux : throughTranslucent(shadow);
    }
}

// Translucent surfaces are crossed in order, so that each counts once and the product is deterministic.
vec3 PointTracer::throughTranslucent(const ShadowRay& shadow) const {
    vec3 lux = shadow.lux;
    Ray ray = shadow.ray;
    uint32_t medium = kNone;
    for (uint32_t layer = 0; layer <= kMaxLayers; ++layer) {
        Hit hit{kNone, 0, vec2(0)};
        if (ray.start < ray.end) traversal_.closestHits({&ray, 1}, &hit);
        if (hit.triangle == kNone) return lux * transmittanceToEnd(tables_, ray, medium);
        lux *= crossLayer(tables_, ray, hit, medium);
    }
    return vec3(0);
}

void PointTracer::add(Lane& lane, const Contribution& light, vec3 direction) const {
    const float brightness = brightnessOf(light.lux);
    if (!isValidSample(brightness)) return;
    const SceneConstants& scene = tables_.constants;
    const uint32_t sum = sumOf(scene, light.group, job_.pass == GatherPass::Direct);
    batchBrightnessOf(lane, sum) += brightness;
    if (const uint32_t fire = light.group >> kGroupClassShift)
        statOf(lane, fireClassStatIndex(scene, fire - 1)) += brightness;
    const size_t slot = (tile_.first + lane.point) * scene.sumCount + sum;
    if (job_.atProbes) {
        for (uint32_t i = 0; i < kHarmonics; ++i)
            tile_.sums->harmonics[slot][i] += projectOntoHarmonic(light.lux, direction, i);
    } else {
        tile_.sums->light[slot].lux += light.lux;
        tile_.sums->light[slot].moment += direction * brightness;
    }
}

}  // namespace kiln
