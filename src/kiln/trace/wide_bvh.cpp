// Collapses a binary BVH to the eight-wide BVH of least SAH cost (Ylitie, Karras and Laine, "Efficient
// Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", 2017).
#include "kiln/trace/wide_bvh.hpp"

#include <bit>

#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

using InnerNode = BinaryBvh::InnerNode;
using Leaf = BinaryBvh::Leaf;

constexpr uint32_t kSlots = WideNode::kSlots;
constexpr float kBoxPadding = 5e-7f;

struct Subtree {
    BinaryBvh::Node* node = nullptr;
    Bounds<vec3> box;

    bool isLeaf() const { return node->triangleCount > 0; }
    InnerNode& inner() const { return *static_cast<InnerNode*>(node); }
    const Leaf& leaf() const { return *static_cast<Leaf*>(node); }
    Subtree child(size_t side) const { return {inner().children[side], inner().boxes[side]}; }
};

// The SAH cost of a subtree that may fill up to `slots` of its parent's slots: the summed area of its wide nodes.
float costOf(const BinaryBvh::Node* node, uint32_t slots) {
    return node->triangleCount > 0 ? 0 : static_cast<const InnerNode*>(node)->costs[slots - 1];
}

// The least cost of dividing `slots` between the two children, and how many of them the first child gets.
std::pair<float, uint32_t> bestDivision(const InnerNode& inner, uint32_t slots) {
    std::pair best(kInfinity, 1u);
    for (uint32_t first = 1; first < slots; ++first)
        best = std::min(best, {costOf(inner.children[0], first) + costOf(inner.children[1], slots - first), first});
    return best;
}

void findCosts(const Subtree& subtree, uint32_t depth) {
    constexpr uint32_t kParallelDepth = 8;
    if (subtree.isLeaf()) return;
    const auto first = [&] { findCosts(subtree.child(0), depth + 1); };
    const auto second = [&] { findCosts(subtree.child(1), depth + 1); };
    depth < kParallelDepth ? parallelInvoke(first, second) : (first(), second());
    InnerNode& inner = subtree.inner();
    const vec3 size = subtree.box.size();
    inner.costs[0] = size.x * size.y + size.y * size.z + size.z * size.x + bestDivision(inner, kSlots).first;
    for (uint32_t slots = 2; slots < kSlots; ++slots)
        inner.costs[slots - 1] = std::min(inner.costs[slots - 2], bestDivision(inner, slots).first);
}

class Children {
public:
    explicit Children(const Subtree& parent) { parent.isLeaf() ? add(parent, 1) : open(parent, kSlots); }

    // Greedily assigns each child to the slot of the octant that it lies furthest towards.
    std::array<Subtree, kSlots> assignSlots(vec3 centre) const {
        std::array<std::array<float, kSlots>, kSlots> scores{};
        for (uint32_t c = 0; c < count_; ++c) {
            const vec3 away = subtrees_[c].box.centre() - centre;
            for (uint32_t s = 0; s < kSlots; ++s)
                scores[c][s] = (s & 1 ? away.x : -away.x) + (s & 2 ? away.y : -away.y) + (s & 4 ? away.z : -away.z);
        }
        std::array<Subtree, kSlots> slots;
        for (uint32_t waiting = (1u << count_) - 1, open = (1u << kSlots) - 1; waiting != 0;) {
            int child = std::countr_zero(waiting), slot = std::countr_zero(open);
            for (uint32_t cs = waiting; cs != 0; cs &= cs - 1) {
                for (uint32_t ss = open; ss != 0; ss &= ss - 1) {
                    const int c = std::countr_zero(cs), s = std::countr_zero(ss);
                    if (scores[c][s] > scores[child][slot]) std::tie(child, slot) = std::pair(c, s);
                }
            }
            slots[slot] = subtrees_[child];
            waiting ^= 1u << child;
            open ^= 1u << slot;
        }
        return slots;
    }

private:
    void open(const Subtree& subtree, uint32_t slots) {
        const uint32_t first = bestDivision(subtree.inner(), slots).second;
        add(subtree.child(0), first);
        add(subtree.child(1), slots - first);
    }

    void add(const Subtree& subtree, uint32_t slots) {
        if (costOf(subtree.node, slots) < costOf(subtree.node, 1)) return open(subtree, slots);
        subtrees_[count_++] = subtree;
    }

    std::array<Subtree, kSlots> subtrees_;
    uint32_t count_ = 0;
};

Bounds<vec3> padded(const Bounds<vec3>& box) {
    const float padding = kBoxPadding * largest(glm::max(-box.low, box.high));
    return box.empty() ? box : Bounds<vec3>{box.low - padding, box.high + padding};
}

// Appends the nodes of one level, and returns the subtrees that become the next. An instance is a node of its own.
std::vector<Subtree> addLevel(std::span<const Subtree> level, bool ofInstances, WideBvh& bvh) {
    const auto isInstance = [&](size_t i) { return ofInstances && level[i].isLeaf() && bvh.depth > 0; };
    std::vector<std::array<Subtree, kSlots>> slotted(level.size());
    parallelFor(level.size(), 256, [&](size_t i) {
        if (!isInstance(i)) slotted[i] = Children(level[i]).assignSlots(level[i].box.centre());
    });
    const size_t firstBelow = bvh.nodes.size() + level.size();
    std::vector<Subtree> below;
    for (size_t i = 0; i < level.size(); ++i) {
        WideNode node{.firstChild = uint32_t(firstBelow + below.size()),
                      .firstTriangle = uint32_t(bvh.triangles.size()),
                      .instance = isInstance(i) ? level[i].leaf().triangles[0] : 0};
        for (uint32_t s = 0; s < kSlots; ++s) {
            const Subtree& subtree = slotted[i][s];
            if (!subtree.node) continue;
            node.boxes[s] = padded(subtree.box);
            node.triangleCounts[s] = uint8_t(ofInstances ? 0 : subtree.node->triangleCount);
            if (node.triangleCounts[s] == 0) below.push_back(subtree);
            for (uint32_t t = 0; t < node.triangleCounts[s]; ++t) bvh.triangles.push_back(subtree.leaf().triangles[t]);
        }
        bvh.nodes.push_back(node);
    }
    return below;
}

struct Tree {
    WideBvh bvh;
    Bounds<vec3> box;
};

Tree collapse(const BinaryBvh& binary, bool ofInstances = false) {
    if (!binary.root()) return {{{WideNode()}}};
    std::vector<Subtree> level{{binary.root(), binary.bounds()}};
    findCosts(level[0], 0);
    WideBvh bvh{.depth = 0};
    for (; !level.empty(); ++bvh.depth) level = addLevel(level, ofInstances, bvh);
    return {std::move(bvh), padded(binary.bounds())};
}

// The part's root goes to node `root`, and its other nodes to the end.
void graft(WideBvh part, uint32_t root, WideBvh& whole) {
    for (WideNode& node : part.nodes) {
        node.firstChild += uint32_t(whole.nodes.size() - 1);
        node.firstTriangle += uint32_t(whole.triangles.size());
    }
    whole.nodes[root] = part.nodes[0];
    whole.nodes.insert(whole.nodes.end(), part.nodes.begin() + 1, part.nodes.end());
    whole.triangles.insert(whole.triangles.end(), part.triangles.begin(), part.triangles.end());
}

}  // namespace

// With instances, the root has two children: the flattened triangles' tree, and the instances'. The prototypes' roots
// come next.
WideBvh buildWideBvh(const TraceScene& scene, SahParameters leaves) {
    constexpr uint32_t kFirstPrototype = 3;
    Tree flattened = collapse(BinaryBvh(scene, scene.flattened, leaves));
    if (!scene.hasInstances()) return std::move(flattened.bvh);
    Tree instances = collapse(BinaryBvh(scene), true);
    std::vector<Tree> prototypes(scene.prototypes.size());
    parallelFor(prototypes.size(), 1, [&](size_t p) {
        prototypes[p] = collapse(BinaryBvh(scene, {&scene.prototypes[p], 1}, leaves));
    });

    WideBvh whole{std::vector<WideNode>(kFirstPrototype + prototypes.size()), {}, 1 + flattened.bvh.depth};
    whole.nodes[0] = {.boxes = {flattened.box, instances.box}, .firstChild = flattened.box.empty() ? 2u : 1u};
    for (uint32_t p = 0; p < prototypes.size(); ++p) {
        whole.depth = std::max(whole.depth, 1 + instances.bvh.depth + prototypes[p].bvh.depth);
        graft(std::move(prototypes[p].bvh), kFirstPrototype + p, whole);
    }
    graft(std::move(flattened.bvh), 1, whole);
    graft(std::move(instances.bvh), 2, whole);
    for (WideNode& node : whole.nodes) {
        if (node.instance != 0) node.firstChild = kFirstPrototype + scene.copies[node.instance].prototype;
    }
    return whole;
}

}  // namespace kiln
