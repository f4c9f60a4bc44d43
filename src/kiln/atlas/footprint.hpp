#pragma once

#include "kiln/atlas/chart.hpp"

namespace kiln {

/// Conservative rasterisation: calls `visit(y, firstX, lastX)` for each row of the texels that a bilinear read inside
/// `triangle` can touch. Texel centres lie on whole numbers, and only those in 0..last are visited. That still holds
/// once the corners are rounded to sixteenths of a texel, as compression may round them.
template <class Visit>
void rasteriseFootprint(const Triangle2& triangle, ivec2 last, Visit&& visit) {
    // A read this near to a centre gives the next texel a weight that hardware rounds to nothing.
    constexpr float kSlack = 1.0f / 1024;
    constexpr float kRounding = 1.0f / 32;
    const auto [leftmost, rightmost] = std::minmax({triangle[0].x, triangle[1].x, triangle[2].x});
    const auto [top, bottom] = std::minmax({triangle[0].y, triangle[1].y, triangle[2].y});
    const int lastRow = std::min(int(std::ceil(bottom - kSlack)), last.y);
    for (int y = std::max(int(std::floor(top + kSlack)), 0); y <= lastRow; ++y) {
        const float low = float(y - 1) - kRounding, high = float(y + 1) + kRounding;
        float left = kInfinity, right = -kInfinity;
        for (int e = 0; e < 3; ++e) {
            vec2 a = triangle[e], b = triangle[(e + 1) % 3];
            if (a.y > b.y) std::swap(a, b);
            if (b.y < low || a.y > high) continue;
            const float from = a.y >= low ? a.x : a.x + (b.x - a.x) * (low - a.y) / (b.y - a.y);
            const float to = b.y <= high ? b.x : a.x + (b.x - a.x) * (high - a.y) / (b.y - a.y);
            left = std::min({left, from, to});
            right = std::max({right, from, to});
        }
        if (left > right) continue;
        // Rounding takes no corner past a texel's centre.
        left = std::max(left - kRounding, leftmost);
        right = std::min(right + kRounding, rightmost);
        visit(y, std::max(int(std::floor(left + kSlack)), 0), std::min(int(std::ceil(right - kSlack)), last.x));
    }
}

/// Texels begin..end-1 of one row.
struct Run {
    int row, begin, end;

    bool operator==(const Run&) const = default;
};

/// The texels that a bilinear read of a chart can touch. It includes the gutter, so footprints need no padding.
struct Footprint {
    ivec2 size = ivec2(0);
    std::vector<Run> runs;  ///< Long ones first.

    size_t texelCount() const;
    bool operator==(const Footprint&) const = default;
};

/// Maps a box of texels into the same box after some quarter turns.
struct QuarterTurns {
    ivec2 origin, stepX, stepY;

    QuarterTurns(int turns, ivec2 size);
    ivec2 operator()(ivec2 texel) const { return origin + stepX * texel.x + stepY * texel.y; }
};

/// The footprint of a chart whose unit square spans `cells` between texel centres, after 0, 1, 2 and 3 quarter turns.
/// Turns that give a shape already listed are left out.
std::vector<Footprint> footprintsOf(const Chart& chart, ivec2 cells);

Footprint solidFootprint(ivec2 size);

/// The blocks of `side` x `side` texels that a footprint touches.
Footprint blocksOf(const Footprint& footprint, int side);

}  // namespace kiln
