#pragma once

#include "kiln/kernel/lights.h"
#include "kiln/trace/trace_scene.hpp"

namespace kiln {

struct RayHit {
    float distance = 0;
    vec3 normal = vec3(0);  ///< The geometric normal, whichever side was hit.
    bool backFace = false;
    bool backToBack = false;  ///< A front face and a back face coincide here: a sheet, or two solids that touch.
    bool doubleSided = false;
    uint32_t triangle = 0, instance = 0;  ///< As in kernel::Hit.
};

struct SolidFace {
    Triangle3 corners;
    vec3 normal;
    bool doubleSided;
    uint32_t triangle, instance;
};

/// Watertight ray queries on the host, through Embree's BVH. Whatever device gathers the light, this answers the
/// questions about geometry, so the layout is the same on all of them. Safe to call from many threads.
class GeometryIndex {
public:
    /// Throws a Failure if Embree does.
    explicit GeometryIndex(std::shared_ptr<const TraceScene> scene);
    ~GeometryIndex();

    /// The world position that rays are measured from, to keep floats precise.
    dvec3 origin() const { return scene_->origin; }

    const TraceScene& scene() const { return *scene_; }

    // These see solid geometry alone: opaque casters, without cutouts or glass. Directions are unit vectors.

    std::optional<RayHit> closest(vec3 from, vec3 direction, float reach) const;
    bool blocked(vec3 from, vec3 direction, float reach) const;

    /// Replaces `faces` by all that touch the box, and perhaps some near it. False if there are over `maxFaces`.
    bool listFacesIn(const Bounds<vec3>& box, size_t maxFaces, std::vector<SolidFace>& faces) const;

    /// Slow: meant for messages.
    InstanceId instanceOf(const RayHit& hit) const;

    // These also see cutouts and translucent surfaces, and have the contracts of BatchTraversal's functions.

    kernel::Hit closestHit(const kernel::Ray& ray) const;
    uint32_t anyHit(const kernel::Ray& ray) const;

private:
    struct Handles;
    std::shared_ptr<const TraceScene> scene_;
    std::unique_ptr<Handles> handles_;
};

/// Such as "3.13.5".
const char* embreeVersion();

}  // namespace kiln
