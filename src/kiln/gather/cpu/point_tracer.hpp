#pragma once

#include "kiln/bake/gatherer.hpp"
#include "kiln/embree/embree_scene.hpp"
#include "kiln/kernel/path.h"

namespace kiln {

/// The CPU's driver for the kernel: takes one point through all its samples, one ray at a time.
class PointTracer {
public:
    PointTracer(const EmbreeScene& scene, const RadianceCache* cache, const GatherJob& job)
        : scene_(scene), tables_(scene.flat().tables), cache_(cache), job_(job) {}

    /// Adds to one sum for each group, and returns the sum of squares.
    float gather(const GatherPoint& point, LightSum* sums);

    uint64_t rays() const { return rays_; }

private:
    void sampleDirect(const kernel::SurfacePoint& point, kernel::Sampler numbers);
    void sampleVisibility(const kernel::SurfacePoint& point, kernel::Sampler numbers);
    void samplePath(const kernel::SurfacePoint& point, kernel::Sampler numbers);
    bool readCache(const kernel::Path& path, const kernel::Hit& hit);
    vec3 unshadowed(const kernel::ShadowRay& shadow);
    void add(const kernel::Contribution& light, vec3 direction);

    const EmbreeScene& scene_;
    const kernel::Tables& tables_;
    const RadianceCache* cache_;
    const GatherJob& job_;
    LightSum* sums_ = nullptr;
    float runBrightness_ = 0;
    uint64_t rays_ = 0;
};

}  // namespace kiln
