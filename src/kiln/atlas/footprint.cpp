#include "kiln/atlas/footprint.hpp"

#include "kiln/core/image.hpp"

namespace kiln {
namespace {

Footprint footprintOfMask(const Image<uint8_t>& mask) {
    Footprint footprint{{mask.width, mask.height}};
    for (int y = 0; y < mask.height; ++y) {
        for (int x = 0; x < mask.width; ++x) {
            if (!mask.at(x, y)) continue;
            const int begin = x;
            while (x < mask.width && mask.at(x, y)) ++x;
            footprint.runs.push_back({y, begin, x});
        }
    }
    std::stable_sort(footprint.runs.begin(), footprint.runs.end(),
                     [](const Run& a, const Run& b) { return a.end - a.begin > b.end - b.begin; });
    return footprint;
}

Image<uint8_t> turnedOnce(const Image<uint8_t>& mask) {
    Image<uint8_t> turned(mask.height, mask.width);
    const QuarterTurns turn(1, {mask.width, mask.height});
    for (int y = 0; y < mask.height; ++y) {
        for (int x = 0; x < mask.width; ++x) {
            const ivec2 to = turn({x, y});
            turned.at(to.x, to.y) = mask.at(x, y);
        }
    }
    return turned;
}

}  // namespace

size_t Footprint::texelCount() const {
    size_t count = 0;
    for (const Run& run : runs) count += size_t(run.end - run.begin);
    return count;
}

QuarterTurns::QuarterTurns(int turns, ivec2 size) : origin(0), stepX(1, 0), stepY(0, 1) {
    for (int turn = 0; turn < turns; ++turn) {
        origin = {size.y - 1 - origin.y, origin.x};
        stepX = {-stepX.y, stepX.x};
        stepY = {-stepY.y, stepY.x};
        size = {size.y, size.x};
    }
}

Footprint solidFootprint(ivec2 size) {
    Footprint footprint{size};
    for (int y = 0; y < size.y; ++y) footprint.runs.push_back({y, 0, size.x});
    return footprint;
}

std::vector<Footprint> footprintsOf(const Chart& chart, ivec2 cells) {
    const bool solid = std::min(cells.x, cells.y) <= 1;
    Image<uint8_t> mask(cells.x + 1, cells.y + 1, solid);
    for (size_t i = 0; i < chart.corners.size() && !solid; ++i) {
        const Triangle2& unit = chart.corners[i];
        const Triangle2 scaled = {unit[0] * vec2(cells), unit[1] * vec2(cells), unit[2] * vec2(cells)};
        forEachRowInReach(scaled, cells, [&](int y, int firstX, int lastX) {
            for (int x = firstX; x <= lastX; ++x) mask.at(x, y) = 1;
        });
    }
    std::vector<Footprint> footprints{footprintOfMask(mask)};
    for (Image<uint8_t> turned = turnedOnce(mask); turned != mask; turned = turnedOnce(turned)) {
        footprints.push_back(footprintOfMask(turned));
    }
    return footprints;
}

}  // namespace kiln
