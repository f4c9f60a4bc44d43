#pragma once

#include "kiln/gpu/acceleration_structure.hpp"
#include "kiln/trace/trace_scene.hpp"

namespace kiln {

/// A scene's flattened triangles, cut by median splits into pieces that overlap little. Each piece becomes one BLAS,
/// and so does each prototype.
class ScenePieces {
public:
    /// `scene` must outlive this. Throws a Failure if a prototype is too large, or there are too many instances.
    ScenePieces(const TraceScene& scene, size_t maxTriangles);

    /// At least one piece, and then the prototypes.
    size_t size() const { return pieceCount() + scene_.prototypes.size(); }

    /// The pieces come first. Their custom index is 1 if they need triangleTable, and else 0. That of the scene's
    /// instance i is i + 1.
    std::vector<gpu::AccelerationStructure::Instance> instances() const;

    /// The mesh's triangles are in the scene's order, so the opaque ones come first.
    gpu::AccelerationStructure::Mesh meshOf(size_t piece);

    /// Maps a hit to the scene's triangle index, for payload.glsl. It holds two offsets for each piece, to its opaque
    /// and its other triangles, and then the triangles' indices. Empty if there is one piece, which needs no mapping.
    std::vector<uint32_t> triangleTable() const;

private:
    size_t pieceCount() const { return starts_.size() - 1; }
    void split(size_t first, size_t end);
    std::span<const uint32_t> trianglesOf(size_t piece) const;
    uint32_t opaqueCountOf(std::span<const uint32_t> triangles) const;

    const TraceScene& scene_;
    std::vector<uint32_t> triangles_;
    std::vector<size_t> starts_;        // Each piece's offset in triangles_, and then the end.
    std::vector<uint32_t> renumbered_;  // Each vertex's index in the mesh being made. All kNone between calls.
};

}  // namespace kiln
