#pragma once

#include "kiln/gather/cpu/batch_traversal.hpp"
#include "kiln/gather/gather_job.hpp"
#include "kiln/kernel/path.h"

namespace kiln {

/// A tile of points that is being gathered. Point i has states[i], and is point first + i of the sums.
struct CpuTile {
    GatherJob job;
    std::vector<kernel::PointState> states;
    GatherSums* sums = nullptr;
    size_t first = 0;
};

/// The CPU's driver for the kernel: a small wavefront path tracer. It takes several points' paths through each stage
/// together, to hide memory latency.
class PointTracer {
public:
    PointTracer(const kernel::Tables& tables, const BatchTraversal& traversal, const RadianceCache* cache,
                CpuTile& tile)
        : tables_(tables), traversal_(traversal), cache_(cache), tile_(tile), job_(tile.job) {}

    /// Advances each of the tile's `points` by up to `steps` steps. Returns the rays and samples that this took.
    kernel::SweepCounters advance(std::span<const uint32_t> points, uint32_t steps);

private:
    static constexpr size_t kLanes = BatchTraversal::kMaxRays;

    struct Lane {
        uint32_t point = 0;
        uint32_t stepsLeft = 0;
        kernel::PointState* state = nullptr;
        kernel::Sampler rng{};
        kernel::SurfacePoint vertex{};  // Where the path scatters in this step.
        uint32_t cacheTexel = kNone;    // On the side that its ray has hit.
    };

    class LaneSamples;

    void traceShadows(Lane& lane);
    void tracePaths(std::span<const uint32_t> points, uint32_t steps);
    void stepPaths(std::span<Lane> lanes);
    void startPaths(std::span<Lane> lanes);
    void sampleLights(std::span<const kernel::SurfacePoint> points, uint32_t lightSet, const LaneSamples& samples,
                      kernel::ShadowRay* shadows) const;
    void estimateDirectLight(std::span<Lane* const> lanes, uint32_t lightSet, LaneSamples& samples);
    void scatterPaths(std::span<Lane* const> lanes, LaneSamples& samples);
    void endSample(Lane& lane);
    float& statOf(const Lane& lane, uint32_t which) const;
    float& batchBrightnessOf(const Lane& lane, uint32_t sum) const;
    void prefetchSurface(const kernel::Hit& hit) const;
    void findCacheTexel(Lane& lane, const kernel::Hit& hit) const;
    bool shadeHit(Lane& lane, const kernel::Hit& hit);
    bool readCache(Lane& lane, const kernel::Hit& hit, bool farSide);
    void traceShadowRays(std::span<const kernel::ShadowRay> shadows, vec3* lux);
    vec3 throughTranslucent(const kernel::ShadowRay& shadow) const;
    void add(Lane& lane, const kernel::Contribution& light, vec3 direction) const;

    const kernel::Tables& tables_;
    const BatchTraversal& traversal_;
    const RadianceCache* cache_;
    CpuTile& tile_;
    const GatherJob& job_;
    kernel::SweepCounters counters_{};
};

}  // namespace kiln
