#include "kiln/atlas/adaptive_density.hpp"

#include <atomic>
#include <numeric>

#include "kiln/atlas/light_survey.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

// The first survey's points are this many planned texels apart. A tile is surveyed more finely if it gets more than
// the second number of texels between two of them.
constexpr float kFirstSpacing = 2, kTexelsPerStep = 3;

// Densities are the planned one times a power of the square root of 2, so that a small edit changes few of them.
constexpr int kLevelsPerOctave = 2, kMaxLevel = 12;
constexpr int kMinLevel = -8;

// The finest density that is of use, unless the planned one is more than a quarter of it.
constexpr float kFinestTexelsPerMetre = 128;

// What one more region costs, in texels, for its seams and triangles.
constexpr float kRegionTexels = 24;

// Texels are estimated from boxes, so a little of the budget is held back.
constexpr float kBudgetFraction = 0.9f;
constexpr float kPageFill = 0.85f, kToleratedOverspend = 1.2f;

struct Tile {
    Bounds<vec2> box;
    float spacingMetres = 0;  // Of its survey. 0 if only its children have one.
    LightDetail light;
    uint32_t children = kNone;
};

int longerAxis(const Bounds<vec2>& box, vec2 sizeMetres) {
    const vec2 size = box.size() * sizeMetres;
    return size.y > size.x;
}

std::array<Bounds<vec2>, 2> halvesOf(const Bounds<vec2>& box, int axis) {
    std::array halves{box, box};
    halves[0].high[axis] = halves[1].low[axis] = box.centre()[axis];
    return halves;
}

// The best way to treat a subtree at some price.
struct Choice {
    LightDetail light;
    float cost = 0;
    float texels = 0, openTexels = 0;
    int level = 0;
    bool divided = false;
};

class TileTree {
public:
    TileTree(const GeometryIndex& geometry, const ChartInstance& piece, const Scene& scene, float density,
             bool divisible)
        : geometry_(geometry), side_(piece, scene, geometry.origin()), density_(density), divisible_(divisible) {
        const float finest = kFinestTexelsPerMetre / geometry.scene().metre;
        maxLevel_ =
            int(std::clamp<float>(kLevelsPerOctave * std::log2(finest / density), 2 * kLevelsPerOctave, kMaxLevel));
        // Some are too small ever to have a second texel.
        const float longest = std::max(side_.sizeMetres.x, side_.sizeMetres.y);
        if (piece.side == VisibleSide::None || !(longest > texelMetresAt(maxLevel_ - 2 * kLevelsPerOctave)) ||
            !(side_.sizeMetres.x * side_.sizeMetres.y > 0))
            return;
        tiles_.push_back({{vec2(0), vec2(1)}});
        divide(0, allSlots(), std::min(kFirstSpacing / density, longest / 2), false);
        surveyWaiting();
    }

    bool isSurveyed() const { return !tiles_.empty(); }

    // At the planned density.
    float uniformOpenTexels() const { return asOneRegion(tiles_[0], firstSurveyOf(0), 0, 0).openTexels; }

    Choice choose(float price, uint32_t index = 0) const {
        const Tile& tile = tiles_[index];
        if (!usesChildren(tile, price)) return asOneRegion(tile, tile.light, levelFor(tile.light, price), price);
        const Choice a = choose(price, tile.children), b = choose(price, tile.children + 1);
        const LightDetail light = a.light + b.light;
        const Choice whole = asOneRegion(tile, light, levelFor(light, price), price);
        if (!divisible_ || whole.cost <= a.cost + b.cost) return whole;
        return {light, a.cost + b.cost, a.texels + b.texels, a.openTexels + b.openTexels, whole.level, true};
    }

    // Surveys more finely each tile that needs it at this price. Returns whether there was one.
    bool refine(float price) {
        if (!isCoarse(0, price)) return false;
        divideCoarse(0, allSlots(), price);
        surveyWaiting();
        return true;
    }

    void prune(float price, DensityTree& tree, uint32_t node = 0, uint32_t index = 0) const {
        const Choice choice = choose(price, index);
        tree[node].detail = std::exp2(float(choice.level) / kLevelsPerOctave);
        if (!choice.divided) return;
        halve(tree, node, side_.sizeMetres);
        for (uint32_t k = 0; k < 2; ++k) prune(price, tree, tree[node].children + k, tiles_[index].children + k);
    }

private:
    float texelMetresAt(int level) const { return std::exp2(-float(level) / kLevelsPerOctave) / density_; }

    // The width t that minimises edgeMetres × t + price × area / t².
    int levelFor(const LightDetail& light, float price) const {
        if (!(light.edgeMetres > 0)) return kMinLevel;
        const float texels = std::cbrt(light.edgeMetres / (2 * price * light.area)) / density_;
        return int(std::lround(std::clamp<float>(kLevelsPerOctave * std::log2(texels), kMinLevel, maxLevel_)));
    }

    Choice asOneRegion(const Tile& tile, const LightDetail& light, int level, float price) const {
        if (!(light.area > 0)) return {.level = level};
        const vec2 size = tile.box.size() * side_.sizeMetres, cells = size / texelMetresAt(level);
        const float coverage = std::min(light.area / (size.x * size.y), 1.0f);
        const vec2 scaled =
            glm::max(glm::round(cells * side_.instance.densityScale), glm::min(glm::round(size * density_), 1.0f));
        const float texels = coverage * (scaled.x + 1) * (scaled.y + 1);
        return {light,
                light.edgeMetres * texelMetresAt(level) +
                    price * (coverage * (cells.x + 2) * (cells.y + 2) + kRegionTexels),
                texels, texels * light.openArea / light.area, level};
    }

    // Finer surveys that an earlier price called for are ignored, so that the result depends on the last price alone.
    bool wantsChildren(const Tile& tile, float price) const {
        return tile.spacingMetres == 0 ||
               tile.spacingMetres > kTexelsPerStep * texelMetresAt(levelFor(tile.light, price));
    }
    bool usesChildren(const Tile& tile, float price) const {
        return tile.children != kNone && wantsChildren(tile, price);
    }

    bool isCoarse(uint32_t index, float price) const {
        const Tile& tile = tiles_[index];
        return wantsChildren(tile, price) &&
               (tile.children == kNone || isCoarse(tile.children, price) || isCoarse(tile.children + 1, price));
    }

    LightDetail firstSurveyOf(uint32_t index) const {
        const Tile& tile = tiles_[index];
        return tile.spacingMetres > 0 ? tile.light : firstSurveyOf(tile.children) + firstSurveyOf(tile.children + 1);
    }

    std::vector<uint32_t> allSlots() const {
        std::vector<uint32_t> slots(side_.chart.corners.size());
        std::iota(slots.begin(), slots.end(), 0u);
        return slots;
    }

    std::vector<uint32_t> slotsNear(const Bounds<vec2>& box, std::vector<uint32_t> slots) const {
        const vec2 size = box.size() * side_.sizeMetres, margin = 0.35f * std::max(size.x, size.y) / side_.sizeMetres;
        const vec2 low = box.low - margin, high = box.high + margin;
        std::erase_if(slots, [&](uint32_t slot) {
            const auto [a, b, c] = side_.chart.corners[slot];
            return glm::any(glm::lessThan(glm::max(a, glm::max(b, c)), low)) ||
                   glm::any(glm::greaterThan(glm::min(a, glm::min(b, c)), high));
        });
        return slots;
    }

    // Divides the tile until its parts are small enough for one survey each, and lists those.
    void divide(uint32_t index, std::vector<uint32_t> slots, float spacingMetres, bool atLeastOnce) {
        const Bounds<vec2> box = tiles_[index].box;
        const int axis = longerAxis(box, side_.sizeMetres);
        if (!atLeastOnce &&
            (slots.empty() || box.size()[axis] * side_.sizeMetres[axis] <= 1.01f * kSurveySteps * spacingMetres)) {
            tiles_[index].spacingMetres = spacingMetres;
            waiting_.emplace_back(index, std::move(slots));
            return;
        }
        const auto first = tiles_[index].children = uint32_t(tiles_.size());
        for (const Bounds<vec2>& half : halvesOf(box, axis)) tiles_.push_back({half});
        for (const uint32_t child : {first, first + 1})
            divide(child, slotsNear(tiles_[child].box, slots), spacingMetres, false);
    }

    void surveyWaiting() {
        parallelFor(waiting_.size(), 16, [&](size_t w) {
            Tile& tile = tiles_[waiting_[w].first];
            tile.light = surveyLight(geometry_, side_, tile.box, waiting_[w].second, tile.spacingMetres);
        });
        decltype(waiting_)().swap(waiting_);
    }

    void divideCoarse(uint32_t index, const std::vector<uint32_t>& slots, float price) {
        const Tile tile = tiles_[index];
        if (tile.children == kNone) return divide(index, slots, tile.spacingMetres / 2, true);
        for (const uint32_t child : {tile.children, tile.children + 1}) {
            if (isCoarse(child, price)) divideCoarse(child, slotsNear(tiles_[child].box, slots), price);
        }
    }

    const GeometryIndex& geometry_;
    ChartSide side_;
    float density_;
    bool divisible_;
    int maxLevel_;
    std::vector<Tile> tiles_;
    std::vector<std::pair<uint32_t, std::vector<uint32_t>>> waiting_;  // Tiles to survey, with their triangles.
};

// The trees of all pieces, which share one budget.
class TileForest {
public:
    TileForest(const Scene& scene, const GeometryIndex& geometry, std::span<const ChartInstance> pieces,
               std::span<const PieceRole> roles, const TexelBudget& budget)
        : roles_(roles),
          trees_(pieces.size()),
          copies_(pieces.size()),
          fillsPage_(budget.pageSize),
          planned_(budget.texelsPerMetre) {
        parallelFor(pieces.size(), 4, [&](size_t p) {
            if (roles[p].standIn != kNone) return;
            TileTree tree(geometry, pieces[p], scene, planned_, roles[p].divisible);
            if (tree.isSurveyed()) trees_[p] = std::make_unique<TileTree>(std::move(tree));
        });
        budget_ = fillsPage_ ? kPageFill * double(*budget.pageSize) * *budget.pageSize : 0;
        for (size_t p = 0; p < pieces.size(); ++p) {
            const size_t surveyed = surveyOf(p);
            ++copies_[surveyed];
            if (!fillsPage_ && trees_[surveyed] && roles[p].budgeted)
                budget_ += kBudgetFraction * trees_[surveyed]->uniformOpenTexels();
            if (fillsPage_ && !trees_[surveyed]) budget_ -= pieces[p].side == VisibleSide::None ? 4 : 1;
            if (trees_[p]) surveyed_.push_back(uint32_t(p));
        }
    }

    // The fraction of the budget that is spent at this price.
    double spending(float price) const {
        constexpr size_t kBlock = 16;
        std::vector<double> sums(surveyed_.size() / kBlock + 1);
        parallelFor(sums.size(), 1, [&](size_t block) {
            for (size_t s = block * kBlock; s < std::min(surveyed_.size(), (block + 1) * kBlock); ++s) {
                const Choice choice = trees_[surveyed_[s]]->choose(price);
                sums[block] += double(copies_[surveyed_[s]]) * (fillsPage_ ? choice.texels : choice.openTexels);
            }
        });
        return std::accumulate(sums.begin(), sums.end(), 0.0) / std::max(budget_, 1.0);
    }

    // The lowest price that keeps to the budget, by bisection. Below the range, more texels would show nothing more.
    float priceForBudget() const {
        constexpr float kLowestOctave = -12, kHighestOctave = 8;
        float low = kLowestOctave, high = kHighestOctave;
        const auto priceAt = [&](float octave) { return std::exp2(octave) / (planned_ * planned_); };
        while (high - low > 0.02f) (spending(priceAt((low + high) / 2)) > 1 ? low : high) = (low + high) / 2;
        return priceAt(high);
    }

    bool refine(float price) {
        std::atomic<bool> any = false;
        parallelFor(surveyed_.size(), 4, [&](size_t s) {
            if (trees_[surveyed_[s]]->refine(price)) any = true;
        });
        return any;
    }

    DensityPlan prune(float price) const {
        DensityPlan plan{std::vector(trees_.size(), DensityTree(1)), price};
        parallelFor(trees_.size(), 64, [&](size_t p) {
            if (trees_[surveyOf(p)]) trees_[surveyOf(p)]->prune(price, plan.trees[p]);
        });
        return plan;
    }

private:
    size_t surveyOf(size_t piece) const { return roles_[piece].standIn == kNone ? piece : roles_[piece].standIn; }

    std::span<const PieceRole> roles_;
    std::vector<std::unique_ptr<TileTree>> trees_;  // Null for a piece that is hidden or tiny, or has a stand-in.
    std::vector<uint32_t> copies_;                  // The pieces that each tree serves.
    std::vector<uint32_t> surveyed_;                // Those that have a tree.
    bool fillsPage_;
    float planned_;
    double budget_;
};

}  // namespace

void halve(DensityTree& tree, uint32_t index, vec2 sizeMetres) {
    tree[index].children = uint32_t(tree.size());
    tree[index].axis = longerAxis(tree[index].box, sizeMetres);
    for (const Bounds<vec2>& half : halvesOf(tree[index].box, tree[index].axis))
        tree.push_back({half, tree[index].detail});
}

DensityPlan planDensities(const Scene& scene, const GeometryIndex& geometry, std::span<const ChartInstance> pieces,
                          std::span<const PieceRole> roles, const TexelBudget& budget) {
    TileForest forest(scene, geometry, pieces, roles, budget);
    float price = forest.priceForBudget();
    for (int round = 0; forest.refine(price); ++round) {
        if (round < kMaxLevel / kLevelsPerOctave) price = forest.priceForBudget();
    }
    if (budget.earlierPrice > 0) {
        const double ratio = forest.spending(budget.earlierPrice) / forest.spending(price);
        if (ratio < kToleratedOverspend && ratio > 1 / kToleratedOverspend) price = budget.earlierPrice;
        while (forest.refine(price)) continue;
    }
    return forest.prune(price);
}

}  // namespace kiln
