#pragma once

#include "kiln/trace/trace_scene.hpp"

namespace kiln {

/// The parameters of the SAH, which depend on the traversal that the BVH is built for.
struct SahParameters {
    uint32_t maxTriangles = 0;  ///< Up to 8.
    uint32_t sahBlockSize = 1;  ///< A power of two. Testing this many triangles costs the same as testing one.
    float traversalCost = 1;    ///< The cost of a node, relative to a block of triangles.
};

/// A binary BVH from Embree's builder: the surface area heuristic (SAH) with spatial splits (Stich, Friedrich and
/// Dietrich, "Spatial Splits in Bounding Volume Hierarchies", 2009).
class BinaryBvh {
public:
    static constexpr uint32_t kMaxDepth = 48;

    /// A Leaf if it has triangles, or else an InnerNode.
    struct Node {
        uint32_t triangleCount = 0;
    };

    struct Leaf : Node {
        std::array<uint32_t, 8> triangles{};
    };

    struct InnerNode : Node {
        std::array<float, 7> costs{};  ///< Scratch space for buildWideBvh's SAH costs.
        std::array<Node*, 2> children{};
        std::array<Bounds<vec3>, 2> boxes;
    };

    /// Over some of the scene's triangles, as they are stored. Throws a Failure if Embree does.
    BinaryBvh(const TraceScene& scene, std::span<const TriangleRun> runs, SahParameters leaves);

    /// Over the scene's instances, with one in each leaf in place of triangles.
    explicit BinaryBvh(const TraceScene& scene);
    ~BinaryBvh();

    /// Null if there is no triangle with an area.
    Node* root() const { return root_; }
    const Bounds<vec3>& bounds() const { return bounds_; }

private:
    struct Handles;
    std::unique_ptr<Handles> handles_;
    Node* root_ = nullptr;
    Bounds<vec3> bounds_;
};

}  // namespace kiln
