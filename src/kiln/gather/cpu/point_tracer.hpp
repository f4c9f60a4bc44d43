#pragma once

#include "kiln/bake/gatherer.hpp"
#include "kiln/embree/embree_scene.hpp"
#include "kiln/kernel/path.h"

namespace kiln {

/// A tile of points that is being gathered. Point i has states[i], and is point first + i of the sums.
struct CpuTile {
    GatherJob job;
    std::vector<kernel::PointState> states;
    GatherSums* sums = nullptr;
    size_t first = 0;
};

/// The CPU's driver for the kernel. It takes several points' paths through each stage together, so that one's wait for
/// memory is hidden behind the others' work.
class PointTracer {
public:
    PointTracer(const EmbreeScene& scene, const RadianceCache* cache, CpuTile& tile)
        : scene_(scene), tables_(scene.flat().tables), cache_(cache), tile_(tile), job_(tile.job) {}

    /// Gives each of those points of the tile up to `steps` steps. Returns the rays and samples that this took.
    kernel::Tally advance(std::span<const uint32_t> points, uint32_t steps);

private:
    static constexpr size_t kLanes = 16;

    struct Lane {
        uint32_t point = 0;
        uint32_t stepsLeft = 0;
        kernel::PointState* state = nullptr;
        kernel::Sampler numbers{};
        kernel::Hit hit{};
        bool reflects = false;  // At `vertex`, in this step.
        kernel::SurfacePoint vertex{};
        kernel::ShadowRay shadow{};
    };

    class Draws;

    void traceShadows(Lane& lane);
    void tracePaths(std::span<const uint32_t> points, uint32_t steps);
    void stepPaths(std::span<Lane> lanes);
    void startPaths(std::span<Lane> lanes);
    void scatterPaths(std::span<Lane> lanes);
    void endSample(Lane& lane);
    float& measure(const Lane& lane, uint32_t which) const;
    float& runOf(const Lane& lane, uint32_t sum) const;
    void prefetchShading(const kernel::Hit& hit) const;
    void meetSurface(Lane& lane);
    bool readCache(Lane& lane);
    vec3 unshadowed(const kernel::ShadowRay& shadow);
    void add(Lane& lane, const kernel::Contribution& light, vec3 direction) const;

    const EmbreeScene& scene_;
    const kernel::Tables& tables_;
    const RadianceCache* cache_;
    CpuTile& tile_;
    const GatherJob& job_;
    kernel::Tally tally_{};
};

}  // namespace kiln
