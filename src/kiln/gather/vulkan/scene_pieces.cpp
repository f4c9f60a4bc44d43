#include "kiln/gather/vulkan/scene_pieces.hpp"

#include <numeric>

#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

void append(TriangleRun run, std::vector<uint32_t>& triangles) {
    triangles.resize(triangles.size() + run.count);
    std::iota(triangles.end() - run.count, triangles.end(), run.first);
}

}  // namespace

ScenePieces::ScenePieces(const TraceScene& scene, size_t maxTriangles)
    : scene_(scene), renumbered_(scene.vertices.size(), kNone) {
    // A prototype is built in one submission, however large. The limit leaves that well within a watchdog's time.
    constexpr size_t kMaxInstances = (1 << 24) - 2, kPiecesInAPrototype = 8;
    const auto isTooLarge = [&](TriangleRun run) { return run.count > kPiecesInAPrototype * maxTriangles; };
    if (scene.copies.size() > kMaxInstances || std::ranges::any_of(scene.prototypes, isTooLarge))
        refuse(ErrorKind::Device, "the scene's instances are too many or too large for the driver's BVH");
    for (const TriangleRun run : scene.flattened) append(run, triangles_);
    const size_t count = triangles_.size(), pieces = std::max<size_t>((count + maxTriangles - 1) / maxTriangles, 1);
    for (size_t piece = 0; piece <= pieces; ++piece) starts_.push_back(count * piece / pieces);
    if (pieces > 1) split(0, pieces);
}

gpu::AccelerationStructure::Mesh ScenePieces::meshOf(size_t piece) {
    std::vector<uint32_t> ofPrototype;
    if (piece >= pieceCount()) append(scene_.prototypes[piece - pieceCount()], ofPrototype);
    const std::span<const uint32_t> triangles = piece < pieceCount() ? trianglesOf(piece) : ofPrototype;
    gpu::AccelerationStructure::Mesh mesh{.opaqueCount = opaqueCountOf(triangles)};
    for (const uint32_t triangle : triangles) {
        glm::uvec3& corners = mesh.triangles.emplace_back(scene_.indices[triangle]);
        for (int k = 0; k < 3; ++k) {
            uint32_t& index = renumbered_[corners[k]];
            if (index == kNone) {
                index = uint32_t(mesh.vertices.size());
                mesh.vertices.push_back(scene_.vertices[corners[k]]);
            }
            corners[k] = index;
        }
    }
    for (const uint32_t triangle : triangles) {
        for (int k = 0; k < 3; ++k) renumbered_[scene_.indices[triangle][k]] = kNone;
    }
    if (mesh.vertices.empty()) mesh.vertices.emplace_back(0);  // Vulkan has no way to say that there are none.
    return mesh;
}

std::vector<gpu::AccelerationStructure::Instance> ScenePieces::instances() const {
    const auto pieces = uint32_t(pieceCount());
    std::vector<gpu::AccelerationStructure::Instance> list;
    for (uint32_t piece = 0; piece < pieces; ++piece) list.push_back({piece, pieces > 1});
    for (uint32_t i = 1; i < scene_.copies.size(); ++i)
        list.push_back({pieces + scene_.copies[i].prototype, i + 1, scene_.transformOf(i)});
    return list;
}

std::vector<uint32_t> ScenePieces::triangleTable() const {
    std::vector<uint32_t> table;
    if (pieceCount() == 1) return table;
    for (size_t piece = 0; piece < pieceCount(); ++piece) {
        const auto first = uint32_t(2 * pieceCount() + starts_[piece]);
        table.insert(table.end(), {first, first + opaqueCountOf(trianglesOf(piece))});
    }
    table.insert(table.end(), triangles_.begin(), triangles_.end());
    return table;
}

void ScenePieces::split(size_t first, size_t end) {
    const std::span<uint32_t> triangles(&triangles_[starts_[first]], starts_[end] - starts_[first]);
    if (end - first == 1) return std::sort(triangles.begin(), triangles.end());
    const auto centroidSum = [&](uint32_t triangle) {
        const Triangle3 corners = scene_.corners(triangle);
        return corners[0] + corners[1] + corners[2];
    };
    Bounds<vec3> box;
    for (const uint32_t triangle : triangles) box.add(centroidSum(triangle));
    const int axis = largestAxis(box.size());
    const size_t middle = (first + end) / 2;
    std::nth_element(triangles.begin(), triangles.subspan(starts_[middle] - starts_[first]).begin(), triangles.end(),
                     [&](uint32_t a, uint32_t b) {
                         return std::pair(centroidSum(a)[axis], a) < std::pair(centroidSum(b)[axis], b);
                     });
    parallelInvoke([&] { split(first, middle); }, [&] { split(middle, end); });
}

std::span<const uint32_t> ScenePieces::trianglesOf(size_t piece) const {
    return std::span(triangles_).subspan(starts_[piece], starts_[piece + 1] - starts_[piece]);
}

uint32_t ScenePieces::opaqueCountOf(std::span<const uint32_t> triangles) const {
    return uint32_t(std::lower_bound(triangles.begin(), triangles.end(), scene_.opaqueTriangles) - triangles.begin());
}

}  // namespace kiln
