#pragma once

#include "kiln/core/bulk.hpp"
#include "kiln/texels/box_lanes.hpp"

namespace kiln {

/// Finds the boxes that hold a point: a complete four-wide BVH, made by median splits.
class BoxTree {
public:
    BoxTree(size_t count, const std::function<Bounds<vec3>(size_t)>& boxOf);

    /// Visits the index of each box that holds `place`, in a fixed order, and of a few near it.
    template <class Visit>
    void forEachAt(vec3 place, Visit visit) const {
        std::array<uint32_t, 64> stack;
        stack[0] = 0;
        for (size_t depth = 1; depth > 0;) {
            const uint32_t n = stack[--depth];
            if (n >= nodes_.size()) {
                const size_t leaf = n - nodes_.size();
                for (size_t i = firstOf(leaf); i < firstOf(leaf + 1); ++i) visit(items_[i]);
                continue;
            }
            const auto holds = nodes_[n].touching({place, place});
            for (uint32_t k = 0; k < 4; ++k) {
                stack[depth] = 4 * n + 1 + k;
                depth += size_t(holds[k] & 1);
            }
        }
    }

private:
    struct Item {
        vec3 centre;
        uint32_t index;
    };

    size_t firstOf(size_t leaf) const { return size_t(uint64_t(leaf) * items_.size() >> leafBits_); }
    void split(std::span<Item> all, size_t firstLeaf, size_t leaves) const;

    int leafBits_;  // There are 2 to this power of leaves.
    BulkVector<uint32_t> items_;
    BulkVector<BoxLanes> nodes_;  // The boxes of node n's children, which are nodes or leaves 4n + 1 to 4n + 4.
};

}  // namespace kiln
