#include "kiln/texels/donors.hpp"

#include "kiln/texels/box_tree.hpp"

namespace kiln {
namespace {

bool isCollapsed(const PlacedChart& chart) { return std::min(chart.gridSize.x, chart.gridSize.y) == 1; }

}  // namespace

BulkVector<uint32_t> findDonors(std::span<const TexelSite> sites, std::span<const uint8_t> open, const Texels& texels,
                                const Atlas& atlas, const GeometryIndex& geometry) {
    constexpr float kReachTexels = 1.5f, kCosSameSurface = 0.9f, kCosFarSide = -0.5f, kMaxStepTexels = 0.25f;
    BulkVector<uint8_t> openAt(texels.chartAt.size());
    parallelFor(sites.size(), 8192, [&](size_t i) { openAt[sites[i].texel] = open[i]; });
    const auto isBesideOpen = [&](const TexelSite& site) {
        for (int k = 0; k < 9; ++k) {
            const uint32_t beside = stepFrom(site.texel, {k % 3 - 1, k / 3 - 1}, atlas.layout.pageSize);
            if (beside != kNone && openAt[beside] && texels.chartAt[beside] == site.chart) return true;
        }
        return false;
    };
    const auto isHidden = [&](size_t i) { return !open[i] && !isBesideOpen(sites[i]); };
    const auto isSliver = [&](size_t i) { return isCollapsed(atlas.charts[sites[i].chart]); };
    const BulkVector<uint32_t> recipients =
        indicesWhere(sites.size(), [&](size_t i) { return isHidden(i) || isSliver(i); });

    // Sites that follow each other in a chart lie close, so the tree holds runs of them.
    constexpr size_t kRunLength = 16;
    const auto startsRun = [&](size_t i) { return i % kRunLength == 0 || sites[i].chart != sites[i - 1].chart; };
    const BulkVector<uint32_t> runs =
        indicesWhere(sites.size(), [&](size_t i) { return startsRun(i) && !isSliver(i); });
    const auto forEachInRun = [&](size_t run, auto visit) {
        for (uint32_t i = runs[run]; i < sites.size() && (i == runs[run] || !startsRun(i)); ++i) visit(i);
    };
    const BulkVector<Bounds<vec3>> boxes = tabulate(runs.size(), [&](size_t run) {
        Bounds<vec3> box;
        forEachInRun(run, [&](uint32_t i) {
            if (open[i]) box.add(boxAround(texels.points[i].position, kReachTexels * texels.info[i].metres));
        });
        return box;
    });
    const BulkVector<uint32_t> openRuns = indicesWhere(runs.size(), [&](size_t run) { return !boxes[run].empty(); });
    const BoxTree tree(openRuns.size(), [&](size_t r) { return boxes[openRuns[r]]; });
    const auto forEachCandidate = [&](vec3 place, auto visit) {
        tree.forEachAt(place, [&](uint32_t r) {
            const Bounds<vec3>& box = boxes[openRuns[r]];
            if (place == glm::clamp(place, box.low, box.high)) forEachInRun(openRuns[r], visit);
        });
    };

    BulkVector<uint32_t> donors = tabulate(sites.size(), [](size_t /*i*/) { return kNone; });
    parallelFor(recipients.size(), 256, [&](size_t b) {
        const uint32_t i = recipients[b];
        const bool hidden = isHidden(i);
        const GatherPoint& point = texels.points[i];
        float nearest = kInfinity;
        forEachCandidate(point.position, [&](uint32_t candidate) {
            const GatherPoint& other = texels.points[candidate];
            const vec3 gap = other.position - point.position;
            const float theirMetres = texels.info[candidate].metres;
            const float texelMetres = hidden ? theirMetres : std::min(theirMetres, texels.info[i].metres);
            if (!open[candidate] || glm::length(gap) >= std::min(nearest, kReachTexels * texelMetres)) return;
            const bool farSide = glm::dot(other.faceNormal, point.faceNormal) < kCosFarSide ||
                                 (atlas.charts[sites[candidate].chart].isSheet && glm::dot(gap, other.faceNormal) > 0);
            const bool sameSurface = glm::dot(other.normal, point.normal) > kCosSameSurface &&
                                     isTwoSided(other) == isTwoSided(point) &&
                                     std::abs(glm::dot(gap, other.faceNormal)) < kMaxStepTexels * texelMetres;
            if (hidden ? farSide : !sameSurface) return;
            // A donor under the sliver itself would be in its shadow.
            const float depth = -glm::dot(gap, other.faceNormal);
            if (!hidden && depth > other.rayOffset &&
                geometry.blocked(other.position + other.rayOffset * other.faceNormal, other.faceNormal, 2 * depth))
                return;
            nearest = glm::length(gap);
            donors[i] = candidate;
        });
        if (donors[i] == kNone || !open[i]) return;
        const GatherPoint& donor = texels.points[donors[i]];
        if (!isUnobstructed(geometry, point.position, donor.faceNormal, donor.position, donor.faceNormal,
                            donor.rayOffset))
            donors[i] = kNone;
    });
    return donors;
}

}  // namespace kiln
