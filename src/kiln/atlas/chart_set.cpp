#include "kiln/atlas/chart_set.hpp"

#include <map>
#include <set>

#include "kiln/atlas/adaptive_density.hpp"
#include "kiln/atlas/density.hpp"
#include "kiln/atlas/mesh_subdivision.hpp"
#include "kiln/atlas/sharing.hpp"
#include "kiln/atlas/thin_walls.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

bool isDivisible(const Instance& instance, const AtlasSettings& settings) {
    return instance.divisible && !settings.keepTriangles;
}

// Each piece whose back shows becomes two: its front, and then a copy of its back. Instances that share their vertices
// must all have the same backs, so there it is enough that one shows.
std::vector<SplitPiece> separateSides(std::span<const ChartInstance> pieces, const Scene& scene,
                                      const AtlasSettings& settings, std::span<const Sharing> sharing) {
    const auto backShows = [](const ChartInstance& piece) {
        return piece.side == VisibleSide::Both || piece.side == VisibleSide::Back;
    };
    std::set<const Chart*> sharedBacks;
    for (const ChartInstance& piece : pieces) {
        if (backShows(piece) && sharing[piece.instance] != Sharing::Nothing) sharedBacks.insert(piece.chart);
    }
    std::vector<SplitPiece> sides;
    for (const ChartInstance& piece : pieces) {
        const Instance& instance = scene.instances[piece.instance];
        const bool wanted =
            sharing[piece.instance] == Sharing::Nothing ? backShows(piece) : sharedBacks.contains(piece.chart);
        sides.push_back({piece, wanted && mayCopyBack(instance, settings) && instance.material->doubleSided});
        if (!sides.back().oneSided) continue;
        const bool frontShows = piece.side == VisibleSide::Both || piece.side == VisibleSide::Front;
        sides.back().piece.side = frontShows ? VisibleSide::Front : VisibleSide::None;
        sides.push_back({piece, true, true});
        sides.back().piece.side = backShows(piece) ? VisibleSide::Back : VisibleSide::None;
    }
    return sides;
}

class PieceSplitter {
public:
    PieceSplitter(const SplitPiece& side, const Scene& scene, const GeometryIndex& geometry, float density,
                  DensityTree tree, Sharing sharing)
        : geometry_(geometry),
          side_(side.piece, scene, geometry.origin()),
          density_(density * side_.instance.densityScale),
          tree_(std::move(tree)),
          splitter_(side.piece.chart->triangles.size()),
          sharing_(sharing) {}

    // Null if it stays whole.
    std::unique_ptr<ChartRegions> split(float maxTexels) {
        for (uint32_t n = 0; n < tree_.size(); ++n) {
            const vec2 texels = tree_[n].box.size() * side_.sizeMetres * (density_ * tree_[n].detail);
            if (tree_[n].children == kNone && std::max(texels.x, texels.y) > maxTexels)
                halve(tree_, n, side_.sizeMetres);
        }
        descend(tree_[0], splitter_.whole());
        auto parts =
            cutAlongThinWalls(geometry_, side_, splitter_, std::move(leafRegions_), sharing_ == Sharing::Vertices);
        for (size_t l = 0; l < leaves_.size(); ++l) {
            for (ChartSplitter::Region& part : parts[l])
                regions_.push_back({std::move(part), leaves_[l]->detail, finestTouching(tree_[0], leaves_[l]->box)});
        }
        if (regions_.size() == 1) {
            wholeDetail = regions_[0].detail;
            return nullptr;
        }
        for (ChartRegions::Region& region : regions_) {
            for (ChartSplitter::Polygon& polygon : region.polygons) splitter_.conform(polygon);
        }
        return std::make_unique<ChartRegions>(
            ChartRegions{std::move(regions_), std::move(splitter_.weights), std::move(splitter_.tree)});
    }

    float wholeDetail = 1;

private:
    float finestTouching(const DensityNode& node, const Bounds<vec2>& box) const {
        if (glm::any(glm::lessThan(node.box.high, box.low)) || glm::any(glm::greaterThan(node.box.low, box.high)))
            return 1;
        if (node.children == kNone) return std::max(node.detail, 1.0f);
        return std::max(finestTouching(tree_[node.children], box), finestTouching(tree_[node.children + 1], box));
    }

    void descend(const DensityNode& node, ChartSplitter::Region region) {
        constexpr float kOnTheLineTexels = 0.05f;
        const float texelMetres = 1 / (density_ * node.detail);
        if (region.empty()) return;
        if (node.children == kNone) {
            leaves_.push_back(&node);
            leafRegions_.push_back({std::move(region), texelMetres});
            return;
        }
        const auto field = [&, axis = node.axis](uint32_t slot) {
            const auto [a, b, c] = side_.chart.corners[slot];
            return (dvec3(a[axis], b[axis], c[axis]) - double(node.box.centre()[axis])) *
                   double(side_.sizeMetres[axis]);
        };
        const float tolerance = kOnTheLineTexels * std::min(texelMetres, 1 / density_);
        std::array halves = splitter_.split(std::move(region), field, tolerance);
        for (uint32_t k = 0; k < 2; ++k) descend(tree_[node.children + k], std::move(halves[k]));
    }

    const GeometryIndex& geometry_;
    ChartSide side_;
    float density_;
    DensityTree tree_;
    ChartSplitter splitter_;
    Sharing sharing_;
    std::vector<const DensityNode*> leaves_;  // Those that hold any surface.
    std::vector<SizedRegion> leafRegions_;
    std::vector<ChartRegions::Region> regions_;
};

// Refuses too high a density before charts are split to fit its pages.
void checkSize(std::span<const SplitPiece> sides, float density, float pageTexels) {
    double texels = 0;
    for (const SplitPiece& side : sides) {
        const ChartInstance& piece = side.piece;
        const dvec2 size = dvec2(piece.sizeMetres) * double(density) + 1.0;
        if (piece.side != VisibleSide::None) texels += size.x * size.y;
    }
    checkTexelLimit(texels, density);
    if (texels > double(kMaxPages) * pageTexels * pageTexels)
        refuse("the atlas needs more than {} pages, which is the limit", kMaxPages);
}

// Copies that share their UVs get their mean density, which a sample of them gives.
void chooseStandIns(std::span<const ChartInstance> pieces, std::span<const Sharing> sharing,
                    std::span<PieceRole> roles) {
    constexpr size_t kEnoughCopies = 128;
    std::map<std::pair<const Chart*, VisibleSide>, std::vector<uint32_t>> alike;
    for (uint32_t p = 0; p < pieces.size(); ++p) {
        if (sharing[pieces[p].instance] == Sharing::Uvs) alike[{pieces[p].chart, pieces[p].side}].push_back(p);
    }
    for (auto& [chart, copies] : alike) {
        // Each is served by one of about its size.
        std::ranges::stable_sort(copies, {},
                                 [&](uint32_t p) { return pieces[p].sizeMetres.x * pieces[p].sizeMetres.y; });
        const size_t stride = 1 + (copies.size() - 1) / kEnoughCopies;
        for (size_t c = 0; c < copies.size(); ++c) {
            const size_t middle = std::min(c - c % stride + stride / 2, copies.size() - 1);
            if (c != middle) roles[copies[c]].standIn = copies[middle];
        }
    }
}

DensityPlan planDensitiesOf(std::span<const SplitPiece> sides, const Scene& scene, const GeometryIndex& geometry,
                            const AtlasSettings& settings, std::span<const Sharing> sharing, const LayoutPlan& plan) {
    if (!isAdaptive(settings)) return {std::vector(sides.size(), DensityTree(1)), 0};
    std::vector<ChartInstance> pieces;
    std::vector<PieceRole> roles;
    for (const SplitPiece& side : sides) {
        const bool second = side.isBackCopy && pieces.back().side != VisibleSide::None;
        const uint32_t i = side.piece.instance;
        roles.push_back({isDivisible(scene.instances[i], settings) && sharing[i] == Sharing::Nothing, !second});
        pieces.push_back(side.piece);
    }
    chooseStandIns(pieces, sharing, roles);
    return planDensities(scene, geometry, pieces, roles, {plan.texelsPerMetre, settings.pageSize, plan.texelPrice});
}

// Pages are square, so one long chart would leave most of its page empty. The limit is a power of the square root of
// 2, so that a small edit seldom changes it.
float longestThatFillsAPage(std::span<const SplitPiece> sides, const DensityPlan& densities, float density) {
    constexpr double kNotWorthSplitting = 512;
    double texels = 0;
    for (size_t s = 0; s < sides.size(); ++s) {
        for (const DensityNode& node : densities.trees[s]) {
            const dvec2 size = node.box.size() * sides[s].piece.sizeMetres * (density * node.detail) + 1.0f;
            if (node.children == kNone && sides[s].piece.side != VisibleSide::None) texels += size.x * size.y;
        }
    }
    return float(std::max(std::exp2(std::ceil(std::log2(texels + 1)) / 2), kNotWorthSplitting));
}

}  // namespace

// What is seen through has no use for a second side, and a copy of its back would bound a second volume.
bool mayCopyBack(const Instance& instance, const AtlasSettings& settings) {
    return isDivisible(instance, settings) && instance.material && !instance.material->transmits() &&
           instance.material->thickness <= 0;
}

ChartSet makeCharts(const Scene& scene, const BakeSettings& settings, const GeometryIndex& geometry,
                    const LayoutPlan& earlier) {
    constexpr float kToleratedRatio = 1.1f;
    const AtlasSettings& atlas = settings.atlas;
    LayoutPlan plan{plannedDensity(scene, settings)};
    const float ratio = earlier.texelsPerMetre / plan.texelsPerMetre;
    if (ratio < kToleratedRatio && ratio > 1 / kToleratedRatio) plan = earlier;

    std::vector<UnwrappedMesh> meshes = unwrapMeshes(scene, geometry, 1 / plan.texelsPerMetre);
    const std::vector<Sharing> sharing = chooseSharing(scene, atlas, plan.texelsPerMetre);
    std::vector<SplitPiece> sides =
        separateSides(measureCharts(meshes, scene, geometry, 1 / plan.texelsPerMetre), scene, atlas, sharing);
    DensityPlan densities = planDensitiesOf(sides, scene, geometry, atlas, sharing, plan);
    plan.texelPrice = densities.texelPrice;

    // The density that fits a given page is not yet known, so there is room left for it to rise.
    constexpr float kMinLimit = 16;
    float maxTexels =
        std::max(atlas.pageSize ? 0.7f * float(*atlas.pageSize) : float(atlas.maxPageSize - 1), kMinLimit);
    if (atlas.texelsPerMetre) checkSize(sides, plan.texelsPerMetre, maxTexels);
    if (!atlas.pageSize) maxTexels = std::min(maxTexels, longestThatFillsAPage(sides, densities, plan.texelsPerMetre));
    parallelFor(sides.size(), 4, [&](size_t s) {
        ChartInstance& piece = sides[s].piece;
        piece.detail = densities.trees[s][0].detail;
        // No wall divides a chart that is this small, both in texels and in the world.
        const bool tiny = densities.trees[s].size() == 1 && piece.longestSide() * plan.texelsPerMetre < 2 &&
                          piece.longestSide() < piece.detail * geometry.scene().metre;
        if (tiny || piece.side == VisibleSide::None || !isDivisible(scene.instances[piece.instance], atlas) ||
            sharing[piece.instance] == Sharing::Uvs)
            return;
        PieceSplitter splitter(sides[s], scene, geometry, plan.texelsPerMetre, std::move(densities.trees[s]),
                               sharing[piece.instance]);
        sides[s].regions = splitter.split(maxTexels);
        piece.detail = splitter.wholeDetail;
    });
    shareCuts(sides, scene, sharing);
    ChartSet charts = subdivideMeshes(scene, geometry.origin(), std::move(meshes), sides, sharing);
    charts.plan = plan;
    for (const Sharing own : sharing) charts.sharesUvs.push_back(own == Sharing::Uvs);
    return charts;
}

}  // namespace kiln
