// Which meshes are stored once and placed by instances, in a two-level BVH. The rest are flattened, which takes more
// memory and makes rays faster.
#pragma once

#include "kiln/scene/caster_sink.hpp"

namespace kiln {

/// A scene of up to this many placed triangles is flattened whole.
inline constexpr uint64_t kMostFlattenedTriangles = 1 << 20;

struct Instancing {
    /// For each caster, the first caster that has the same prototype, or kNone if it is flattened.
    std::vector<uint32_t> prototypeOf;
    uint64_t storedTriangles = 0;
    uint64_t instances = 0;
};

/// Instances the meshes that save the most, until at most `mostFlattened` triangles are left, or none saves any.
/// `origin` is the point that the scene's floats are measured from.
Instancing chooseInstancing(std::span<const Caster* const> casters, dvec3 origin,
                            uint64_t mostFlattened = kMostFlattenedTriangles);

/// Of the vertices that its triangles use. A prototype's space has its origin at their centre.
Bounds<vec3> boundsOfTriangles(const Mesh& mesh);

}  // namespace kiln
