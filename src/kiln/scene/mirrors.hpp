// Finds flat mirrors, which a renderer draws the scene again for.
#pragma once

#include "kiln/scene/material.hpp"
#include "kiln/scene/mesh.hpp"

namespace kiln {

/// One reflecting side, and the ball round it.
struct Mirror {
    dvec3 centre;  ///< In its plane.
    vec3 normal;
    float radius;
};

/// Whether it is polished metal, or is said to be a mirror.
bool mayBeMirror(const Material& material);

/// In the mesh's space. Each connected part that is a flat sheet or a thin slab gives the sides that can be seen. A
/// material that is said to be a mirror need not be quite flat.
std::vector<Mirror> findMirrors(const Mesh& mesh, const Material& material);

Mirror transformed(const Mirror& mirror, const dmat4& worldFromMesh);

}  // namespace kiln
