#pragma once

#include "kiln/io/gltf/document.hpp"
#include "kiln/scene/mesh.hpp"

namespace kiln {

inline constexpr uint64_t kModeTriangles = 4;

/// Reads only the accessors' counts. 0 for points, lines, and a primitive without positions.
uint64_t countTriangles(const GltfDocument& document, const Field& primitive);

/// Reads a triangle list, strip or fan as a triangle list.
Mesh readPrimitive(const GltfDocument& document, const Field& primitive, std::string name);

/// As readPrimitive, with the first four joints of each vertex and the morph targets.
Mesh readDeformable(const GltfDocument& document, const Field& primitive, std::string name);

/// Applies the node's morph weights and then its skin to `mesh`, which is `primitive` of `node`. A skinned mesh comes
/// out in world space. `worldFromNode` has the transforms of the nodes that are shown.
void applyPose(Mesh& mesh, const GltfDocument& document, const Field& node, const Field& primitive,
               const std::map<uint32_t, dmat4>& worldFromNode);

/// Whether none of the extensions of a mesh or a primitive could refer to its vertices or triangles by number.
bool numbersNoVertices(const Field& object);

inline std::string uvSetName(uint32_t set) { return fmt::format("TEXCOORD_{}", set); }

}  // namespace kiln
