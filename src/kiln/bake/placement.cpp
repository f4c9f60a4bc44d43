#include "kiln/bake/placement.hpp"

#include "kiln/atlas/texel_sites.hpp"
#include "kiln/bake/point_grid.hpp"
#include "kiln/bake/validity.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/kernel/random.h"
#include "kiln/kernel/warp.h"

namespace kiln {
namespace {

uint32_t keyOf(InstanceId id, uint32_t chart, ivec2 cell) {
    uint32_t key = kernel::mixBits(id.object);
    for (const uint32_t part : {id.part, chart, uint32_t(cell.x), uint32_t(cell.y)})
        key = kernel::combineKeys(key, part);
    return key;
}

bool isLeafCard(const Instance& instance) {
    return instance.material && instance.material->doubleSided && instance.material->alphaMode == AlphaMode::Mask;
}

// Half a texel along one of the chart's axes. Neither a steep face nor a sliver makes it much longer or shorter.
vec3 halfStep(vec3 along, float texelMetres) {
    const float length = glm::length(along);
    return length > 0 ? along * (0.5f * std::clamp(length, 0.25f * texelMetres, 1.5f * texelMetres) / length) : along;
}

// How far the curve that smooth normals describe lies above the flat triangle. From there, a facet that has turned just
// away from a light does not shadow itself (Hanika, "Hacking the Shadow Terminator", 2021).
float bulgeAt(const Mesh& mesh, const Placement& placement, uint32_t triangle, vec3 weights, float side) {
    if (mesh.normals.empty()) return 0;
    const Triangle3 corners = placement.triangle(mesh, triangle), normals = mesh.corners(mesh.normals, triangle);
    const vec3 position = interpolate(corners, weights);
    float depth = 0;
    for (int c = 0; c < 3; ++c)
        depth += weights[c] * glm::dot(corners[c] - position, side * placement.normal(normals[c]));
    return std::max(depth, 0.0f);
}

class Placer {
public:
    Placer(const Scene& scene, const Atlas& atlas, const RayQuery& rays, Texels& texels)
        : scene_(scene), atlas_(atlas), rays_(rays), texels_(texels) {}

    // Fills in point i, and returns whether it is in the open.
    bool place(size_t i, const TexelSite& site) const {
        const PlacedChart& chart = atlas_.charts[site.chart];
        const Instance& instance = scene_.instances[chart.instance];
        const Mesh& mesh = *instance.mesh;
        const Placement placement(instance.worldFromMesh, rays_.origin());
        const uint32_t triangle = chart.chart->triangles[site.slot];
        const Triangle3 corners = placement.triangle(mesh, triangle);
        const Normals normals = placement.normalsAt(mesh, triangle, site.weights);
        const float side = chart.side == VisibleSide::Back ? -1 : 1;
        const auto [alongX, alongY] = tangentsOf(corners, chart.onGrid(site.slot));
        const vec2 cellsAcross = glm::min(chart.scale, 1.0f);

        TexelFacts& facts = texels_.facts[i] = {site.texel, 1 / (atlas_.layout.texelsPerMetre * instance.densityScale)};
        GatherPoint& point = texels_.points[i] = {.position = interpolate(corners, site.weights),
                                                  .key = keyOf(instance.id, chart.number, site.cell),
                                                  .normal = side * normals.shading,
                                                  .flags = isLeafCard(instance) ? kernel::kPointTwoSided : 0,
                                                  .faceNormal = side * normals.face,
                                                  .lift = liftOf(corners),
                                                  .halfU = halfStep(cellsAcross.x * alongX, facts.metres),
                                                  .halfV = halfStep(cellsAcross.y * alongY, facts.metres)};
        const auto mayMove = [&](ivec2 step) {
            const uint32_t to =
                stepFrom(site.texel, chart.stepX * step.x + chart.stepY * step.y, atlas_.layout.pageSize);
            return to != kNone && texels_.chartAt[to] == site.chart;
        };
        if (chart.side != VisibleSide::None &&
            settle(point, facts, bulgeAt(mesh, placement, triangle, site.weights, side), mayMove, rays_))
            return true;
        point.halfU = point.halfV = vec3(0);
        facts.displaced = facts.nearWall = facts.crowded = true;
        return false;
    }

    // For a chart whose texels are all buried, though some corner of it may show. Keeps the last try if none is open.
    void placeAnywhere(size_t i, TexelSite site) const {
        constexpr uint32_t kTries = 16;
        const PlacedChart& chart = atlas_.charts[site.chart];
        for (uint32_t attempt = 0; attempt < kTries; ++attempt) {
            const kernel::Sampler numbers = kernel::makeSampler(chart.number, attempt);
            site.slot = uint32_t(double(kernel::random1(numbers, 0)) * double(chart.chart->triangles.size()));
            const vec2 weights = kernel::sampleTriangle(kernel::random2(numbers, 1));
            site.weights = {1 - weights.x - weights.y, weights};
            if (place(i, site) || chart.side == VisibleSide::None) break;
        }
        texels_.facts[i].displaced = texels_.facts[i].nearWall = texels_.facts[i].crowded = true;
    }

private:
    const Scene& scene_;
    const Atlas& atlas_;
    const RayQuery& rays_;
    Texels& texels_;
};

bool isCollapsed(const PlacedChart& chart) { return std::min(chart.gridSize.x, chart.gridSize.y) == 1; }

// For each site, the site whose light it takes in place of its own, or kNone. A sliver in a larger surface would stand
// out with light of its own, and a hidden part of a face would show as a black line in the crack between two pieces.
BulkVector<uint32_t> findLenders(std::span<const TexelSite> sites, std::span<const uint8_t> open, const Texels& texels,
                                 const Atlas& atlas, const RayQuery& rays) {
    constexpr float kReachTexels = 1.5f, kCosSameSurface = 0.9f, kMaxStepTexels = 0.25f;
    BulkVector<uint32_t> candidates, lenders(sites.size(), kNone);
    BulkVector<vec3> positions;
    for (uint32_t i = 0; i < sites.size(); ++i) {
        if (!open[i] || isCollapsed(atlas.charts[sites[i].chart])) continue;
        candidates.push_back(i);
        positions.push_back(texels.points[i].position);
    }
    std::vector<bool> openAt(texels.chartAt.size());
    for (size_t i = 0; i < sites.size(); ++i) openAt[sites[i].texel] = open[i];
    const auto isBesideOpen = [&](const TexelSite& site) {
        for (int k = 0; k < 9; ++k) {
            const uint32_t beside = stepFrom(site.texel, {k % 3 - 1, k / 3 - 1}, atlas.layout.pageSize);
            if (beside != kNone && openAt[beside] && texels.chartAt[beside] == site.chart) return true;
        }
        return false;
    };
    const float texelMetres = 1 / atlas.layout.texelsPerMetre;
    const PointGrid grid(positions, kReachTexels * texelMetres);
    parallelFor(sites.size(), 1024, [&](size_t i) {
        const bool hidden = !open[i] && !isBesideOpen(sites[i]);
        if (!hidden && !isCollapsed(atlas.charts[sites[i].chart])) return;
        const GatherPoint& point = texels.points[i];
        float nearest = kReachTexels * texelMetres;
        grid.forEachNear(point.position, [&](uint32_t slot) {
            const GatherPoint& other = texels.points[candidates[slot]];
            const vec3 gap = other.position - point.position;
            const bool sameSurface = glm::dot(other.normal, point.normal) > kCosSameSurface &&
                                     other.flags == point.flags &&
                                     std::abs(glm::dot(gap, other.faceNormal)) < kMaxStepTexels * texelMetres;
            if (glm::length(gap) >= nearest || !(hidden || sameSurface)) return;
            nearest = glm::length(gap);
            lenders[i] = candidates[slot];
        });
        if (lenders[i] == kNone || !open[i]) return;
        const GatherPoint& lender = texels.points[lenders[i]];
        if (!isJoined(rays, point.position, lender.faceNormal, lender.position, lender.faceNormal, lender.lift))
            lenders[i] = kNone;
    });
    return lenders;
}

}  // namespace

Texels placeTexels(const Scene& scene, const Atlas& atlas, const RayQuery& rays) {
    const BulkVector<TexelSite> sites = findTexelSites(atlas);
    const BulkVector<uint32_t> none(atlas.layout.pageCount * atlas.layout.texelsPerPage(), kNone);
    Texels texels{BulkVector<GatherPoint>(sites.size()), BulkVector<TexelFacts>(sites.size()), none, none};
    for (const TexelSite& site : sites) texels.chartAt[site.texel] = site.chart;

    const Placer placer(scene, atlas, rays, texels);
    BulkVector<uint8_t> kept(sites.size());
    parallelFor(sites.size(), 256, [&](size_t i) { kept[i] = placer.place(i, sites[i]); });

    const BulkVector<uint32_t> lenders = findLenders(sites, kept, texels, atlas, rays);

    BulkVector<uint32_t> lastResorts;
    std::vector<bool> chartHasPoint(atlas.charts.size());
    for (size_t i = 0; i < sites.size(); ++i) {
        if (kept[i] || lenders[i] != kNone) chartHasPoint[sites[i].chart] = true;
        if (lenders[i] != kNone) kept[i] = false;
    }
    for (uint32_t i = 0; i < sites.size(); ++i) {
        if (chartHasPoint[sites[i].chart]) continue;
        chartHasPoint[sites[i].chart] = true;
        kept[i] = true;
        lastResorts.push_back(i);
    }
    parallelFor(lastResorts.size(), 16, [&](size_t r) { placer.placeAnywhere(lastResorts[r], sites[lastResorts[r]]); });

    uint32_t count = 0;
    for (size_t i = 0; i < sites.size(); ++i) {
        if (!kept[i]) continue;
        texels.points[count] = texels.points[i];
        texels.facts[count] = texels.facts[i];
        texels.pointAt[sites[i].texel] = count++;
    }
    for (size_t i = 0; i < sites.size(); ++i) {
        if (lenders[i] != kNone) texels.pointAt[sites[i].texel] = texels.pointAt[sites[lenders[i]].texel];
    }
    texels.points.resize(count);
    texels.facts.resize(count);
    return texels;
}

}  // namespace kiln
