#include "kiln/atlas/page_packing.hpp"

#include <numeric>
#include <tuple>

#include "kiln/atlas/packer.hpp"
#include "kiln/core/bytes.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

constexpr double kExpectedFill = 0.92, kTightestFill = 0.97;  // Fractions of a page that footprints cover.

// Density goes as this power of the texel count: a little over 1/2, since gutters and slivers grow only linearly.
constexpr float kDensityPower = 0.54f;

int blockSideOf(std::span<const ChartInstance> pieces) { return pieces.empty() ? 1 : pieces[0].blockSide; }

// The pieces' footprints at one density, in blocks. Instances of the same size share theirs.
class Shapes {
public:
    Shapes(std::span<const ChartInstance> pieces, float density, int pageSize)
        : block_(blockSideOf(pieces)), shapeOfPiece_(pieces.size()) {
        std::map<std::tuple<const Chart*, bool, int, int>, uint32_t> known;
        for (size_t p = 0; p < pieces.size(); ++p) {
            const ivec2 cells = cellsOf(pieces[p], density, pageSize);
            const Chart* outline = std::min(cells.x, cells.y) > 1 ? pieces[p].chart : nullptr;
            const auto [entry, added] =
                known.try_emplace({outline, !pieces[p].chart, cells.x, cells.y}, uint32_t(shapes_.size()));
            if (added) shapes_.push_back({pieces[p].chart, cells});
            shapeOfPiece_[p] = entry->second;
        }
        parallelFor(shapes_.size(), 8, [&](size_t s) {
            auto& [chart, cells, turns, texels] = shapes_[s];
            turns = chart ? footprintsOf(*chart, cells) : std::vector{solidFootprint(cells + 1)};
            for (size_t t = 0; block_ > 1 && t < turns.size(); ++t) turns[t] = blocksOf(turns[t], block_);
            texels = turns.front().texelCount() * size_t(block_) * size_t(block_);
        });
    }

    Packer emptyPage(ivec2 size) const { return Packer(size / block_); }

    Packer pageAround(const Image<uint8_t>& taken) const {
        Image<uint8_t> blocks(taken.width / block_, taken.height / block_);
        for (int y = 0; y < blocks.height * block_; ++y) {
            for (int x = 0; x < blocks.width * block_; ++x) blocks.at(x / block_, y / block_) |= taken.at(x, y);
        }
        return Packer::around(blocks);
    }

    size_t texels(uint32_t piece) const { return shapeOf(piece).texels; }

    // Packs what it can of `pieces`, and returns the rest.
    std::vector<uint32_t> pack(std::vector<uint32_t> pieces, Packer& packer, uint32_t page,
                               std::vector<PackedRect>& rects) const {
        const auto sortKey = [&](uint32_t p) { return std::pair(shapeOf(p).cells.x + shapeOf(p).cells.y, texels(p)); };
        std::stable_sort(pieces.begin(), pieces.end(), [&](uint32_t a, uint32_t b) { return sortKey(a) > sortKey(b); });
        std::vector<uint32_t> left;
        for (const uint32_t piece : pieces) {
            if (const auto fit = packer.place(shapeOf(piece).turns)) {
                rects[piece] = {page, fit->corner * block_, fit->choice, shapeOf(piece).cells};
            } else {
                left.push_back(piece);
            }
        }
        return left;
    }

    // The rows that all pieces take in a strip `width` wide, or `maxHeight` + 1.
    int packStrip(int width, int maxHeight, std::vector<PackedRect>& rects) const {
        std::vector<uint32_t> all(shapeOfPiece_.size());
        std::iota(all.begin(), all.end(), 0u);
        Packer packer = emptyPage({width, maxHeight});
        return pack(std::move(all), packer, 0, rects).empty() ? packer.usedHeight() * block_ : maxHeight + 1;
    }

private:
    struct Shape {
        const Chart* chart;
        ivec2 cells;
        std::vector<Footprint> turns;
        size_t texels;
    };
    const Shape& shapeOf(uint32_t piece) const { return shapes_[shapeOfPiece_[piece]]; }

    int block_;
    std::vector<Shape> shapes_;
    std::vector<uint32_t> shapeOfPiece_;
};

double texelsOfBoxes(std::span<const ChartInstance> pieces, float density, int pageSize) {
    double texels = 0;
    for (const ChartInstance& piece : pieces) {
        const dvec2 size = (cellsOf(piece, density, pageSize) / piece.blockSide + 1) * piece.blockSide;
        texels += size.x * size.y;
    }
    return texels;
}

// The density at which the pieces' footprints would just cover the page. Their boxes give a start.
float firstGuess(std::span<const ChartInstance> pieces, int pageSize, float highest) {
    const double room = double(pageSize) * pageSize;
    float low = 0, density = highest;
    for (int step = 0; step < 16; ++step) {
        const float middle = (low + density) / 2;
        (texelsOfBoxes(pieces, middle, pageSize) <= room ? low : density) = middle;
    }
    for (int step = 0; step < 2; ++step) {
        const Shapes shapes(pieces, density, pageSize);
        double texels = 0;
        for (uint32_t p = 0; p < pieces.size(); ++p) texels += double(shapes.texels(p));
        density = std::min(density * float(std::pow(kTightestFill * room / texels, kDensityPower)), highest);
    }
    return density;
}

struct Group {
    std::vector<uint32_t> pieces;
    size_t texels = 0;
};

std::vector<Group> largestInstancesFirst(std::span<const ChartInstance> pieces, const Shapes& shapes) {
    std::vector<Group> groups;
    for (uint32_t p = 0; p < pieces.size(); ++p) {
        if (p == 0 || pieces[p].instance != pieces[p - 1].instance) groups.emplace_back();
        groups.back().pieces.push_back(p);
        groups.back().texels += shapes.texels(p);
    }
    std::stable_sort(groups.begin(), groups.end(), [](const Group& a, const Group& b) { return a.texels > b.texels; });
    return groups;
}

// Each page takes the pieces that did not fit the previous one, and then whole instances up to its expected fill.
void spreadOverPages(std::span<const ChartInstance> pieces, const Shapes& shapes, Packing& result) {
    const auto room = size_t(kExpectedFill * result.pageSize * result.pageSize);
    std::vector<Group> waiting = largestInstancesFirst(pieces, shapes);
    std::vector<uint32_t> batch;
    for (result.pageCount = 0; !waiting.empty() || !batch.empty(); ++result.pageCount) {
        if (result.pageCount == kMaxPages) refuse("the atlas needs more than {} pages, which is the limit", kMaxPages);
        size_t texels = 0;
        for (const uint32_t piece : batch) texels += shapes.texels(piece);
        std::vector<Group> later;
        for (Group& group : waiting) {
            if (texels + group.texels <= room || (group.texels > room && texels <= room)) {
                batch.insert(batch.end(), group.pieces.begin(), group.pieces.end());
                texels += group.texels;
            } else {
                later.push_back(std::move(group));
            }
        }
        waiting = std::move(later);
        Packer packer = shapes.emptyPage(ivec2(result.pageSize));
        batch = shapes.pack(std::move(batch), packer, result.pageCount, result.rects);
    }
}

}  // namespace

ivec2 cellsOf(const ChartInstance& piece, float texelsPerMetre, int pageSize) {
    if (piece.fixedCells) return *piece.fixedCells;
    const auto cellsAt = [&](float detail) {
        const vec2 size = detail * piece.sizeMetres;
        const float longest = std::max(size.x, size.y);
        return longest * texelsPerMetre < 1
                   ? ivec2(0)
                   : ivec2(glm::round(size * std::min(texelsPerMetre, float(pageSize - 1) / longest)));
    };
    // A side keeps a texel at each end, however smooth its light. So does a hidden chart, since some of it may show
    // through a crack between two objects.
    const ivec2 ends = glm::min(cellsAt(1), 1);
    return piece.side == VisibleSide::None ? ends
           : piece.detail < 1              ? glm::max(cellsAt(piece.detail), ends)
                                           : cellsAt(piece.detail);
}

void checkTexelLimit(double texels, float texelsPerMetre) {
    constexpr double kMaxTexels = 1u << 31;
    if (texels <= kMaxTexels) return;
    refuse("{:g} texels a metre need {:.3g} texels, and the limit is {:.3g}", texelsPerMetre, texels, kMaxTexels);
}

Packing packOnOnePage(std::span<const ChartInstance> pieces, int pageSize) {
    if (const int block = blockSideOf(pieces); pieces.size() > size_t(pageSize / block) * size_t(pageSize / block)) {
        refuse("{} charts do not fit a page of {}x{}, even at one texel each: the size must be at least {}",
               pieces.size(), pageSize, pageSize, block * std::ceil(std::sqrt(double(pieces.size()))));
    }
    float longest = 0;
    for (const ChartInstance& piece : pieces)
        longest = std::max(longest, piece.side == VisibleSide::None ? 0 : piece.longestSide());
    float tooHigh = longest > 0 ? std::max(float(pageSize - 1), 0.5f) / longest : 1;

    // Each try packs a strip taller than the page, and the height used tells how far off the density is. That height is
    // noisy and one try is serial, so several densities are tried in parallel.
    constexpr int kEnoughRounds = 4;
    constexpr size_t kTriesAtOnce = 4;
    constexpr float kStep = 0.989f;
    Packing best{pageSize, 1};
    float highest = firstGuess(pieces, pageSize, tooHigh);
    for (int round = 1;; ++round) {
        std::vector<Packing> tries(kTriesAtOnce, {pageSize, 1, 0, std::vector<PackedRect>(pieces.size())});
        std::vector<int> heights(tries.size());
        parallelFor(tries.size(), 1, [&](size_t i) {
            const float density = tries[i].texelsPerMetre = highest * std::pow(kStep, float(i));
            heights[i] = Shapes(pieces, density, pageSize).packStrip(pageSize, 2 * pageSize, tries[i].rects);
        });
        bool full = false;
        for (size_t i = tries.size(); i-- > 0;) {
            if (heights[i] > pageSize) tooHigh = std::min(tooHigh, tries[i].texelsPerMetre);
            if (heights[i] > pageSize || tries[i].texelsPerMetre < best.texelsPerMetre) continue;
            best = tries[i];
            full = heights[i] >= 0.978 * pageSize;
        }
        const float fits = best.texelsPerMetre;
        if (fits > 0 && (full || tooHigh < 1.012f * fits || round >= kEnoughRounds)) return best;
        const size_t nearest = heights[0] <= pageSize ? 0 : tries.size() - 1;
        highest = tries[nearest].texelsPerMetre *
                  std::pow(float(pageSize) / float(heights[nearest]), round < kEnoughRounds ? kDensityPower : 4.0f);
        if (highest <= fits || highest >= tooHigh) highest = fits > 0 ? (fits + tooHigh) / 2 : kStep * tooHigh;
    }
}

Packing packAtDensity(std::span<const ChartInstance> pieces, float texelsPerMetre, int maxPageSize) {
    checkTexelLimit(texelsOfBoxes(pieces, texelsPerMetre, maxPageSize), texelsPerMetre);
    const Shapes shapes(pieces, texelsPerMetre, maxPageSize);
    Packing result{0, 1, texelsPerMetre, std::vector<PackedRect>(pieces.size())};
    double texels = 0, longest = 1;
    for (uint32_t p = 0; p < pieces.size(); ++p) {
        const ivec2 cells = cellsOf(pieces[p], texelsPerMetre, maxPageSize);
        texels += double(shapes.texels(p));
        longest = std::max({longest, cells.x + 1.0, cells.y + 1.0});
    }
    double side = std::max(longest, std::sqrt(texels / kExpectedFill));
    while (result.pageSize < maxPageSize && texels <= double(maxPageSize) * maxPageSize) {
        // A multiple of 4 suits block compression.
        result.pageSize = std::min(int(roundUp(size_t(std::ceil(side)), 4)), maxPageSize);
        const int height = shapes.packStrip(result.pageSize, 2 * result.pageSize, result.rects);
        if (height <= result.pageSize) return result;
        side = result.pageSize * std::clamp(std::sqrt(double(height) / result.pageSize), 1.02, 1.1);
    }
    result.pageSize = maxPageSize;
    spreadOverPages(pieces, shapes, result);

    // Pages are all alike, so in place of one that is half empty, all become smaller.
    constexpr double kHalfEmpty = 0.6, kGrowth = 1.04;
    if (texels > (result.pageCount - 1 + kHalfEmpty) * kExpectedFill * maxPageSize * maxPageSize) return result;
    Packing smaller = result;
    smaller.pageSize = int(std::max(longest, std::sqrt(texels / (kExpectedFill * result.pageCount))));
    while ((smaller.pageSize = int(roundUp(size_t(kGrowth * smaller.pageSize) + 1, 4))) < maxPageSize) {
        spreadOverPages(pieces, shapes, smaller);
        if (smaller.pageCount <= result.pageCount) return smaller;
    }
    return result;
}

std::optional<Packing> packInGaps(std::span<const ChartInstance> pieces, float texelsPerMetre,
                                  std::span<const Image<uint8_t>> taken, uint32_t maxPages) {
    const int size = taken[0].width;
    checkTexelLimit(texelsOfBoxes(pieces, texelsPerMetre, size) + double(taken.size()) * size * size, texelsPerMetre);
    const Shapes shapes(pieces, texelsPerMetre, size);
    Packing result{size, uint32_t(taken.size()), texelsPerMetre, std::vector<PackedRect>(pieces.size())};
    std::vector<uint32_t> left(pieces.size());
    std::iota(left.begin(), left.end(), 0u);
    for (uint32_t page = 0; !left.empty(); ++page) {
        if (page == maxPages) return std::nullopt;
        Packer packer = page < taken.size() ? shapes.pageAround(taken[page]) : shapes.emptyPage(ivec2(size));
        left = shapes.pack(std::move(left), packer, page, result.rects);
        result.pageCount = std::max(result.pageCount, page + 1);
    }
    return result;
}

}  // namespace kiln
