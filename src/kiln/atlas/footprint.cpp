#include "kiln/atlas/footprint.hpp"

#include <bit>
#include <string_view>
#include <tuple>

#include "kiln/core/image.hpp"

namespace kiln {
namespace {

// Adjacent rows tend to fit or fail together, so testing long, scattered runs first rejects a position soonest.
void sortForPacking(std::vector<Run>& runs) {
    const auto rank = [](const Run& run) {
        return std::tuple(-int(std::bit_width(unsigned(run.end - run.begin))), uint32_t(run.row) * 0x9e3779b9u,
                          run.begin);
    };
    std::ranges::sort(runs, {}, rank);
}

// The mask holds 0 and 1.
Footprint footprintOfMask(const Image<uint8_t>& mask) {
    Footprint footprint{{mask.width, mask.height}};
    for (int y = 0; y < mask.height; ++y) {
        const std::string_view row(reinterpret_cast<const char*>(&mask.at(0, y)), size_t(mask.width));
        for (size_t begin = 0, end = 0; (begin = row.find('\1', end)) != std::string_view::npos;) {
            end = std::min(row.find('\0', begin), row.size());
            footprint.runs.push_back({y, int(begin), int(end)});
        }
    }
    sortForPacking(footprint.runs);
    return footprint;
}

// Works in strips, to keep both images' rows in the cache.
Image<uint8_t> turnedOnce(const Image<uint8_t>& mask) {
    constexpr int kStrip = 32;
    Image<uint8_t> turned(mask.height, mask.width);
    for (int top = 0; top < mask.height; top += kStrip) {
        for (int x = 0; x < mask.width; ++x) {
            for (int y = top; y < std::min(top + kStrip, mask.height); ++y)
                turned.at(mask.height - 1 - y, x) = mask.at(x, y);
        }
    }
    return turned;
}

Footprint turnedTwice(Footprint footprint) {
    const ivec2 size = footprint.size;
    for (Run& run : footprint.runs) run = {size.y - 1 - run.row, size.x - run.end, size.x - run.begin};
    sortForPacking(footprint.runs);
    return footprint;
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

Footprint blocksOf(const Footprint& footprint, int side) {
    const ivec2 size = (footprint.size + side - 1) / side;
    Image<uint8_t> mask(size.x, size.y);
    for (const auto& [row, begin, end] : footprint.runs)
        std::fill_n(&mask.at(begin / side, row / side), (end - 1) / side - begin / side + 1, 1);
    return footprintOfMask(mask);
}

std::vector<Footprint> footprintsOf(const Chart& chart, ivec2 cells) {
    const bool solid = std::min(cells.x, cells.y) <= 1;
    Image<uint8_t> mask(cells.x + 1, cells.y + 1, solid);
    for (size_t i = 0; i < chart.corners.size() && !solid; ++i) {
        const Triangle2& unit = chart.corners[i];
        const Triangle2 scaled = {unit[0] * vec2(cells), unit[1] * vec2(cells), unit[2] * vec2(cells)};
        rasteriseFootprint(scaled, cells, [&](int y, int firstX, int lastX) {
            if (firstX <= lastX) std::fill_n(&mask.at(firstX, y), lastX - firstX + 1, 1);
        });
    }
    std::vector<Footprint> footprints{footprintOfMask(mask)};
    while (footprints.size() < 4) {
        const size_t turns = footprints.size();
        Footprint turned = turns == 1 ? footprintOfMask(turnedOnce(mask)) : turnedTwice(footprints[turns - 2]);
        if (turned == footprints[0]) break;
        footprints.push_back(std::move(turned));
    }
    return footprints;
}

}  // namespace kiln
