// Fits an oriented box to the space round a point, from the faces that its rays meet.
#pragma once

#include "kiln/baked/reflections.hpp"
#include "kiln/trace/geometry_index.hpp"

namespace kiln {

/// A place for a reflection probe. Its position is measured from the geometry's origin.
struct ProbeSpace {
    vec3 position;
    mat3 axes;
    Bounds<vec3> box;     ///< From `position`. A side that is open to the sky lies very far away.
    float clearFraction;  ///< Of its view, that is neither filled by something near nor the back of a face.
    float skyFraction;
    float rangeMetres;  ///< About how far from it a surface still sees what it sees.

    /// 0 inside.
    float distanceToBox(vec3 point) const {
        const vec3 local = (point - position) * axes;
        return glm::distance(local, glm::clamp(local, box.low, box.high));
    }

    /// From 0 to 1: how well a probe here would serve a point that can see it, and that sees `skyThere`.
    float fitFor(vec3 point, float skyThere, float metre) const;
};

/// The fraction of all directions in which the point sees the sky.
float skyFractionAt(const GeometryIndex& geometry, vec3 point);

ProbeSpace fitBox(const GeometryIndex& geometry, vec3 position, uint32_t rays);

/// The middle of its box, along each axis on which that is closed and no longer than a large room.
vec3 middleOf(const ProbeSpace& space, float metre);

}  // namespace kiln
