#pragma once

#include "kiln/trace/binary_bvh.hpp"

namespace kiln {

/// A slot is empty if its box is. Slots are in octant order: bit k of a slot's index means that it lies towards the
/// high end of axis k, so a ray meets them roughly in the order of their indices xor its direction's sign bits.
struct WideNode {
    static constexpr uint32_t kSlots = 8;

    std::array<Bounds<vec3>, kSlots> boxes;
    std::array<uint8_t, kSlots> triangleCounts{};  ///< 0 where the slot holds an inner node.
    uint32_t firstChild = 0;                       ///< Child nodes are contiguous, in slot order,
    uint32_t firstTriangle = 0;                    ///< as are the leaves' triangles.

    /// If not 0, the node is this instance. Its slots are empty, and firstChild is the root of its prototype.
    uint32_t instance = 0;

    bool hasNodeIn(uint32_t slot) const { return triangleCounts[slot] == 0 && !boxes[slot].empty(); }
};

/// An eight-wide BVH of two levels, which each device packs in its own way. Node 0 is the root, even of an empty scene.
struct WideBvh {
    std::vector<WideNode> nodes;
    std::vector<uint32_t> triangles;
    uint32_t depth = 1;  ///< In nodes.
};

/// Boxes are padded to cover the rounding of splits and of a triangle test. Throws a Failure if Embree does.
WideBvh buildWideBvh(const TraceScene& scene, SahParameters leaves);

}  // namespace kiln
