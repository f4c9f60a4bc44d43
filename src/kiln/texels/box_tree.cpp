#include "kiln/texels/box_tree.hpp"

#include <bit>

namespace kiln {

// A leaf has from 2 to 8 boxes, on average.
BoxTree::BoxTree(size_t count, const std::function<Bounds<vec3>(size_t)>& boxOf)
    : leafBits_(std::max(int(std::bit_width(count / 8) + 1) / 2 * 2, 2)), items_(count) {
    const size_t leaves = size_t(1) << leafBits_;
    {
        BulkVector<Item> items = tabulate(count, [&](size_t i) { return Item{boxOf(i).centre(), uint32_t(i)}; });
        split(items, 0, leaves);
        parallelFor(count, 8192, [&](size_t i) { items_[i] = items[i].index; });
    }
    nodes_.resize((leaves - 1) / 3);
    const auto boxOfChild = [&](size_t child) {
        Bounds<vec3> box;
        if (child >= nodes_.size()) {
            const size_t leaf = child - nodes_.size();
            for (size_t i = firstOf(leaf); i < firstOf(leaf + 1); ++i) box.add(boxOf(items_[i]));
            return box;
        }
        for (int k = 0; k < 4; ++k) box.add(nodes_[child].at(k));
        return box;
    };
    for (size_t width = leaves / 4; width > 0; width /= 4) {
        parallelFor(width, 256, [&](size_t i) {
            const size_t n = (width - 1) / 3 + i;
            for (int k = 0; k < 4; ++k) nodes_[n].set(k, boxOfChild(4 * n + 1 + size_t(k)));
        });
    }
}

void BoxTree::split(std::span<Item> all, size_t firstLeaf, size_t leaves) const {
    constexpr size_t kEnoughToMeasure = 256, kWorthATask = 4096;
    if (leaves == 1) return;
    const size_t begin = firstOf(firstLeaf), middleLeaf = firstLeaf + leaves / 2;
    const std::span<Item> items = all.subspan(begin, firstOf(firstLeaf + leaves) - begin);
    Bounds<vec3> box;
    for (size_t i = 0; i < items.size(); i += 1 + items.size() / kEnoughToMeasure) box.add(items[i].centre);
    std::nth_element(items.begin(), items.begin() + std::ptrdiff_t(firstOf(middleLeaf) - begin), items.end(),
                     [axis = largestAxis(box.size())](const Item& a, const Item& b) {
                         return (&a.centre.x)[axis] < (&b.centre.x)[axis];
                     });
    const auto first = [&] { split(all, firstLeaf, leaves / 2); };
    const auto second = [&] { split(all, middleLeaf, leaves / 2); };
    items.size() > kWorthATask ? parallelInvoke(first, second) : (first(), second());
}

}  // namespace kiln
