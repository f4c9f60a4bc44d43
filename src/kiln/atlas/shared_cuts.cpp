#include "kiln/atlas/mesh_subdivision.hpp"

namespace kiln {
namespace {

// Whether both put their new vertices in the same places.
bool isSameCut(const ChartRegions& a, const ChartRegions& b) {
    constexpr double kRounding = 1e-3;
    const auto isInB = [&](dvec3 own) {
        return std::ranges::any_of(b.weights, [&](dvec3 other) { return largest(glm::abs(own - other)) < kRounding; });
    };
    return a.regions.size() == b.regions.size() && a.weights.size() == b.weights.size() &&
           std::ranges::all_of(a.weights, isInB);
}

void shareCommonestCut(std::span<SplitPiece* const> copies) {
    constexpr size_t kMostTries = 8;
    std::shared_ptr<const ChartRegions> commonest;
    std::ptrdiff_t most = std::max<std::ptrdiff_t>(std::ssize(copies) / 8, 1);
    size_t tries = 0;
    for (const SplitPiece* tried : copies) {
        if (!tried->regions || ++tries > kMostTries) continue;
        const auto count = std::ranges::count_if(copies, [&](const SplitPiece* other) {
            return other->regions && isSameCut(*tried->regions, *other->regions);
        });
        if (count > most) std::tie(most, commonest) = std::pair(count, tried->regions);
    }
    for (SplitPiece* copy : copies) {
        if (!commonest || (copy->regions && !isSameCut(*commonest, *copy->regions))) continue;
        if (copy->regions) copy->piece.detail = copy->regions->regions[0].detail;
        copy->regions = commonest;
        copy->borrowsRegions = true;
    }
}

}  // namespace

void shareCuts(std::span<SplitPiece> sides, const Scene& scene, std::span<const Sharing> sharing) {
    std::map<std::pair<const Chart*, bool>, std::vector<SplitPiece*>> copies;
    for (SplitPiece& side : sides) {
        if (scene.instances[side.piece.instance].divisible && sharing[side.piece.instance] == Sharing::Vertices)
            copies[{side.piece.chart, side.isBackCopy}].push_back(&side);
    }
    for (const auto& [chart, all] : copies) shareCommonestCut(all);
}

}  // namespace kiln
