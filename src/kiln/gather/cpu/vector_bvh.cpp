#include "kiln/gather/cpu/vector_bvh.hpp"

#include <numeric>

#include "kiln/core/bulk.hpp"
#include "kiln/trace/wide_bvh.hpp"

namespace kiln {
namespace {

constexpr uint32_t kSlots = WideNode::kSlots;

uint32_t orderFor(const WideNode& node, uint32_t signs) {
    const vec3 direction(signs & 1 ? -1 : 1, signs & 2 ? -1 : 1, signs & 4 ? -1 : 1);
    std::array<std::pair<float, uint32_t>, kSlots> slots;
    for (uint32_t s = 0; s < kSlots; ++s)
        slots[s] = {node.boxes[s].empty() ? 0 : -glm::dot(node.boxes[s].centre(), direction), s};
    std::sort(slots.begin(), slots.end());
    uint32_t order = 0;
    for (uint32_t i = 0; i < kSlots; ++i) order |= slots[i].second << 4 * i;
    return order;
}

void fillLeaf(const TraceScene& scene, std::span<const uint32_t> triangles, VectorBvh::Leaf& leaf) {
    for (VectorBvh::Row<float>& row : leaf.corners) row.fill(std::numeric_limits<float>::quiet_NaN());
    for (size_t t = 0; t < triangles.size(); ++t) {
        const Triangle3 corners = scene.corners(leaf.triangles[t] = triangles[t]);
        for (int row = 0; row < 9; ++row) leaf.corners[row][t] = corners[row / 3][row % 3];
    }
}

}  // namespace

VectorBvh buildVectorBvh(const TraceScene& scene) {
    const WideBvh wide = buildWideBvh(scene, {kSlots, kSlots, 1.5f});
    std::vector<uint32_t> firstLeaves{0}, links;
    uint32_t nodeCount = 0;
    for (const WideNode& node : wide.nodes) {
        firstLeaves.push_back(firstLeaves.back() + kSlots - uint32_t(std::ranges::count(node.triangleCounts, 0)));
        links.push_back(node.instance != 0 ? VectorBvh::kInstance | node.instance : nodeCount++);
    }

    VectorBvh bvh{.depth = wide.depth, .roots = std::vector<uint32_t>(scene.copies.size())};
    reserveInHugePages(bvh.nodes, nodeCount);
    reserveInHugePages(bvh.leaves, firstLeaves.back());
    bvh.nodes.resize(nodeCount);
    bvh.leaves.resize(firstLeaves.back());
    parallelFor(wide.nodes.size(), 256, [&](size_t n) {
        const WideNode& from = wide.nodes[n];
        if (from.instance != 0) {
            bvh.roots[from.instance] = links[from.firstChild];
            return;
        }
        VectorBvh::Node& node = bvh.nodes[links[n]];
        uint32_t child = from.firstChild, leaf = firstLeaves[n], triangle = from.firstTriangle;
        for (uint32_t s = 0; s < kSlots; ++s) {
            for (int axis = 0; axis < 3; ++axis) {
                node.planes[2 * axis][s] = from.boxes[s].empty() ? kInfinity : from.boxes[s].low[axis];
                node.planes[2 * axis + 1][s] = from.boxes[s].empty() ? -kInfinity : from.boxes[s].high[axis];
            }
            node.orders[s] = orderFor(from, s);
            if (from.hasNodeIn(s)) node.links[s] = links[child++];
            if (from.triangleCounts[s] == 0) continue;
            fillLeaf(scene, {&wide.triangles[triangle], from.triangleCounts[s]}, bvh.leaves[leaf]);
            node.links[s] = VectorBvh::kLeaf | leaf++;
            triangle += from.triangleCounts[s];
        }
    });
    return bvh;
}

}  // namespace kiln
