#include "kiln/atlas/overlap.hpp"

#include <numeric>

namespace kiln {
namespace {

constexpr uint32_t kLeafSize = 6;

bool boxesOverlap(const Bounds<vec2>& a, const Bounds<vec2>& b) {
    return a.low.x < b.high.x && b.low.x < a.high.x && a.low.y < b.high.y && b.low.y < a.high.y;
}

// Whether `other` reaches further than `tolerance` inside all three edges of `triangle`.
bool reachesInside(const Triangle2& triangle, const Triangle2& other, float tolerance) {
    const float twiceArea = cross2(triangle[1] - triangle[0], triangle[2] - triangle[0]);
    for (int e = 0; e < 3; ++e) {
        const vec2 from = triangle[e], edge = (triangle[(e + 1) % 3] - from) * (twiceArea < 0 ? -1.0f : 1.0f);
        const float depth =
            std::max({cross2(edge, other[0] - from), cross2(edge, other[1] - from), cross2(edge, other[2] - from)});
        if (std::min(depth, std::abs(twiceArea)) <= tolerance * glm::length(edge)) return false;
    }
    return true;
}

}  // namespace

OverlapFinder::OverlapFinder(std::span<const Triangle2> triangles, float tolerance)
    : triangles_(triangles), tolerance_(tolerance), bounds_(triangles.size()), order_(triangles.size()) {
    for (size_t i = 0; i < triangles.size(); ++i) {
        for (const vec2 corner : triangles[i]) bounds_[i].add(corner);
    }
    std::iota(order_.begin(), order_.end(), 0u);
    build(0, uint32_t(order_.size()));
}

void OverlapFinder::build(uint32_t begin, uint32_t end) {
    Bounds<vec2> bounds;
    for (uint32_t i = begin; i < end; ++i) bounds.add(bounds_[order_[i]]);
    const size_t node = nodes_.size();
    nodes_.push_back({bounds, begin, end, 0});
    if (end - begin > kLeafSize) {
        const int axis = bounds.size().x >= bounds.size().y ? 0 : 1;
        const uint32_t middle = (begin + end) / 2;
        std::nth_element(order_.begin() + begin, order_.begin() + middle, order_.begin() + end,
                         [&](uint32_t a, uint32_t b) { return bounds_[a].centre()[axis] < bounds_[b].centre()[axis]; });
        build(begin, middle);
        build(middle, end);
    }
    nodes_[node].after = uint32_t(nodes_.size());
}

uint32_t OverlapFinder::find(uint32_t index, const std::function<bool(uint32_t)>& counts) const {
    const Triangle2& triangle = triangles_[index];
    for (size_t n = 0; n < nodes_.size();) {
        const Node& node = nodes_[n];
        const bool touched = boxesOverlap(node.bounds, bounds_[index]);
        n = touched ? n + 1 : node.after;
        if (!touched || node.end - node.begin > kLeafSize) continue;
        for (uint32_t i = node.begin; i < node.end; ++i) {
            const uint32_t other = order_[i];
            if (other == index || !boxesOverlap(bounds_[other], bounds_[index]) || !counts(other)) continue;
            if (reachesInside(triangle, triangles_[other], tolerance_) &&
                reachesInside(triangles_[other], triangle, tolerance_)) {
                return other;
            }
        }
    }
    return kNone;
}

std::optional<std::pair<uint32_t, uint32_t>> OverlapFinder::findAny() const {
    for (uint32_t index = 0; index < triangles_.size(); ++index) {
        const uint32_t other = find(index, [index](uint32_t candidate) { return candidate > index; });
        if (other != kNone) return std::pair(index, other);
    }
    return std::nullopt;
}

}  // namespace kiln
