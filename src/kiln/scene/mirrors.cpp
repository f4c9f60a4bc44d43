#include "kiln/scene/mirrors.hpp"

#include <map>

#include "kiln/core/disjoint_sets.hpp"

namespace kiln {
namespace {

// The triangles of each part, joined by position, since hard edges have vertices of their own.
std::map<uint32_t, std::vector<uint32_t>> connectedParts(const Mesh& mesh) {
    DisjointSets sets(mesh.positions.size());
    std::map<std::array<float, 3>, uint32_t> firstAt;
    for (size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        const uint32_t vertex = mesh.indices[corner];
        const vec3 at = mesh.positions[vertex];
        sets.join(vertex, firstAt.try_emplace({at.x, at.y, at.z}, vertex).first->second);
        sets.join(vertex, mesh.indices[corner / 3 * 3]);
    }
    std::map<uint32_t, std::vector<uint32_t>> parts;
    for (uint32_t t = 0; t < mesh.triangleCount(); ++t) parts[sets.find(mesh.indices[3 * size_t(t)])].push_back(t);
    return parts;
}

struct FlatFace {
    Mirror mirror;
    double area = 0;
};

// All of the part that lies in the plane of one triangle, and is shaded as flat.
FlatFace faceThrough(const Mesh& mesh, std::span<const uint32_t> part, uint32_t triangle, bool trustsNormals) {
    constexpr float kCosFlat = 0.9995f, kPlaneTolerance = 2e-3f;
    const vec3 normal = unitOr(areaVector(mesh.triangle(triangle)), vec3(0)), point = mesh.triangle(triangle)[0];
    const auto isAlong = [&](vec3 other) { return glm::dot(unitOr(other, vec3(0)), normal) > kCosFlat; };
    Bounds<vec3> box;
    double area = 0;
    for (const uint32_t t : part) {
        const Triangle3 corners = mesh.triangle(t);
        const vec3 way = corners[0] - point;
        if (!isAlong(areaVector(corners)) || std::abs(glm::dot(way, normal)) > kPlaneTolerance * glm::length(way) ||
            !(trustsNormals || mesh.normals.empty() || std::ranges::all_of(mesh.corners(mesh.normals, t), isAlong)))
            continue;
        for (const vec3 corner : corners) box.add(corner);
        area += glm::length(areaVector(corners));
    }
    if (box.empty()) return {};
    return {{box.centre() - normal * glm::dot(box.centre() - point, normal), normal, glm::length(box.size()) / 2},
            area};
}

}  // namespace

bool mayBeMirror(const Material& material) {
    constexpr float kRoughest = 0.1f, kLeastMetal = 0.8f;
    return !material.unlit &&
           (material.mirror || (!material.neverMirror && material.roughness <= kRoughest &&
                                material.metallic >= kLeastMetal && !material.normalTexture.texture));
}

std::vector<Mirror> findMirrors(const Mesh& mesh, const Material& material) {
    constexpr double kMinFlatFraction = 0.7;
    std::vector<Mirror> mirrors;
    if (!mayBeMirror(material)) return mirrors;
    for (const auto& [root, part] : connectedParts(mesh)) {
        const auto areaOf = [&](uint32_t t) { return glm::length(areaVector(mesh.triangle(t))); };
        const FlatFace front = faceThrough(mesh, part, std::ranges::max(part, {}, areaOf), material.mirror);
        const auto areaBehind = [&](uint32_t t) {
            return -glm::dot(areaVector(mesh.triangle(t)), dvec3(front.mirror.normal));
        };
        const uint32_t opposite = std::ranges::max(part, {}, areaBehind);
        const FlatFace back =
            areaBehind(opposite) > 0 ? faceThrough(mesh, part, opposite, material.mirror) : FlatFace();
        double whole = 0;
        for (const uint32_t t : part) whole += areaOf(t);
        if (!(front.area > 0) || (!material.mirror && front.area + back.area < kMinFlatFraction * whole)) continue;
        mirrors.push_back(front.mirror);
        if (back.area > 0) {
            mirrors.push_back(back.mirror);
        } else if (material.doubleSided) {
            mirrors.push_back({front.mirror.centre, -front.mirror.normal, front.mirror.radius});
        }
    }
    return mirrors;
}

Mirror transformed(const Mirror& mirror, const dmat4& worldFromMesh) {
    const dmat3 linear = worldFromMesh;
    double stretch = 0;
    for (int axis = 0; axis < 3; ++axis)
        stretch = std::max(stretch, glm::length(linear[axis] - linear * dvec3(mirror.normal * mirror.normal[axis])));
    return {worldFromMesh * dvec4(mirror.centre, 1), Placement(worldFromMesh).normal(mirror.normal),
            mirror.radius * float(stretch)};
}

}  // namespace kiln
