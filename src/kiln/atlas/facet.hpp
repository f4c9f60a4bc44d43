#pragma once

#include "kiln/scene/mesh.hpp"

namespace kiln {

/// One side of a placed triangle, with what all points on it share.
class Facet {
public:
    Facet(const Mesh& mesh, uint32_t triangle, const Placement& placement, bool back)
        : corners(placement.triangle(mesh, triangle)),
          side_(back ? -1 : 1),
          face_(unitOr(placement.frontArea(corners), vec3(0))) {
        if (face_ == vec3(0)) face_ = placement.normalsAt(mesh, triangle, vec3(1.0f / 3)).face;
        if (mesh.normals.empty()) return;
        const Triangle3 normals = mesh.corners(mesh.normals, triangle);
        for (size_t c = 0; c < 3; ++c) normals_[c] = placement.normal(normals[c]);
    }

    Normals normalsAt(vec3 weights) const {
        const vec3 smooth = unitOr(interpolate(normals_, weights), face_);
        return {side_ * smooth, glm::dot(smooth, face_) < 0 ? -side_ * face_ : side_ * face_};
    }

    /// How far the curve that smooth normals describe lies above the flat triangle. From there, a facet that has turned
    /// just away from a light does not shadow itself (Hanika, "Hacking the Shadow Terminator", 2021).
    float bulgeAt(vec3 weights) const {
        const vec3 position = interpolate(corners, weights);
        float depth = 0;
        for (int c = 0; c < 3; ++c) depth += weights[c] * glm::dot(corners[c] - position, side_ * normals_[c]);
        return std::max(depth, 0.0f);
    }

    Triangle3 corners;

private:
    float side_;
    vec3 face_;
    Triangle3 normals_{};
};

}  // namespace kiln
