#include "kiln/scene/mesh.hpp"

#include "kiln/kernel/hits.h"

namespace kiln {
namespace {

template <class Vector>
void checkAttribute(const Mesh& mesh, const std::vector<Vector>& values, const char* what) {
    if (!values.empty() && values.size() != mesh.positions.size()) {
        refuse("mesh '{}': {} {}s for {} vertices", mesh.name, values.size(), what, mesh.positions.size());
    }
    const auto bad = std::find_if_not(values.begin(), values.end(), isFinite<Vector>);
    if (bad != values.end()) {
        refuse("mesh '{}': the {} of vertex {} is not finite", mesh.name, what, bad - values.begin());
    }
}

// The inverse transpose up to a positive factor, which also exists where the matrix flattens one axis.
dmat3 normalMatrixOf(const dmat3& m, bool mirrored) {
    const dmat3 cofactors(glm::cross(m[1], m[2]), glm::cross(m[2], m[0]), glm::cross(m[0], m[1]));
    return mirrored ? -cofactors : cofactors;
}

}  // namespace

Status validate(const Mesh& mesh) {
    return attempt([&] {
        checkAttribute(mesh, mesh.positions, "position");
        checkAttribute(mesh, mesh.normals, "normal");
        checkAttribute(mesh, mesh.colours, "colour");
        for (const auto& uvs : mesh.uvSets) checkAttribute(mesh, uvs, "texture coordinate");
        checkAttribute(mesh, mesh.tangents, "tangent");
        checkAttribute(mesh, mesh.joints, "joint");
        checkAttribute(mesh, mesh.weights, "weight");
        if (mesh.joints.size() != mesh.weights.size()) refuse("mesh '{}': joints and weights come together", mesh.name);
        for (const MorphTarget& target : mesh.morphTargets) {
            checkAttribute(mesh, target.positions, "morphed position");
            checkAttribute(mesh, target.normals, "morphed normal");
        }
        if (mesh.indices.size() % 3 != 0) {
            refuse("mesh '{}': {} indices do not make whole triangles", mesh.name, mesh.indices.size());
        }
        for (const uint32_t index : mesh.indices) {
            if (index < mesh.positions.size()) continue;
            refuse("mesh '{}': index {} but only {} vertices", mesh.name, index, mesh.positions.size());
        }
    });
}

float rayOffsetOf(const Triangle3& corners) {
    return kernel::kRounding *
           largest(glm::max(glm::max(glm::abs(corners[0]), glm::abs(corners[1])), glm::abs(corners[2])));
}

Placement::Placement(const dmat4& worldFromMesh) : Placement(worldFromMesh, dvec3(0)) {}

Placement::Placement(const dmat4& worldFromMesh, dvec3 origin)
    : linear_(worldFromMesh),
      translation_(dvec3(worldFromMesh[3]) - origin),
      mirrored_(glm::determinant(linear_) < 0),
      normalMatrix_(normalMatrixOf(linear_, mirrored_)) {}

Normals Placement::normalsAt(const Mesh& mesh, size_t index, vec3 weights) const {
    const vec3 smooth =
        mesh.normals.empty() ? vec3(0) : normal(interpolate(mesh.corners(mesh.normals, index), weights));
    const vec3 face = unitOr(frontArea(triangle(mesh, index)), smooth != vec3(0) ? smooth : vec3(0, 1, 0));
    return {smooth != vec3(0) ? smooth : face, glm::dot(smooth, face) < 0 ? -face : face};
}

Triangle3 Placement::triangle(const Mesh& mesh, size_t index) const {
    const Triangle3 local = mesh.triangle(index);
    return {position(local[0]), position(local[1]), position(local[2])};
}

}  // namespace kiln
