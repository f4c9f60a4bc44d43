#pragma once

#include "kiln/trace/trace_scene.hpp"

namespace kiln {

/// A wide BVH laid out so that one vector instruction serves eight boxes, or eight triangles.
struct VectorBvh {
    template <class T>
    using Row = std::array<T, 8>;

    /// A link is a node's index, or a leaf's index with this bit set.
    static constexpr uint32_t kLeaf = 1u << 31;

    /// Or it is an instance's index with these bits set.
    static constexpr uint32_t kInstance = kLeaf | kLeaf >> 1;

    struct alignas(64) Node {
        std::array<Row<float>, 6> planes;  ///< Low and high x, then y and z. An empty slot's box is inverted.
        Row<uint32_t> links;
        Row<uint32_t> orders;  ///< For each direction octant: the slots, four bits each, furthest first.
    };

    struct alignas(64) Leaf {
        std::array<Row<float>, 9> corners;  ///< x, y and z of each corner. NaN where there is no triangle.
        Row<uint32_t> triangles;
    };

    std::vector<Node> nodes;  ///< The first is the root.
    std::vector<Leaf> leaves;
    uint32_t depth = 0;
    std::vector<uint32_t> roots;  ///< For each instance.
};

/// Throws a Failure if Embree's builder does.
VectorBvh buildVectorBvh(const TraceScene& scene);

}  // namespace kiln
