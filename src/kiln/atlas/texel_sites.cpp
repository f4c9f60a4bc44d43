#include "kiln/atlas/texel_sites.hpp"

#include "kiln/atlas/footprint.hpp"
#include "kiln/core/image.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

constexpr float kInsetTexels = 0.05f;
constexpr float kMaxShiftTexels = 0.25f;
constexpr int kTileSide = 8;

// Moves a point that lies on an edge towards the incentre: on the edge itself, where a floor meets a wall, it would be
// on neither side of that wall.
vec3 insetWeights(const Triangle2& triangle, vec3 weights) {
    const vec3 sides(glm::distance(triangle[1], triangle[2]), glm::distance(triangle[2], triangle[0]),
                     glm::distance(triangle[0], triangle[1]));
    const float perimeter = sides.x + sides.y + sides.z;
    const float twiceArea = std::abs(cross2(triangle[1] - triangle[0], triangle[2] - triangle[0]));
    if (!(twiceArea > 0)) return vec3(1.0f / 3);
    const vec3 incentre = sides / perimeter;
    const float inradius = twiceArea / perimeter;
    const float clearance = -largest(-weights * twiceArea / sides);
    if (clearance >= std::min(kInsetTexels, inradius)) return weights;
    const float way = glm::distance(interpolate(triangle, weights), interpolate(triangle, incentre));
    return glm::mix(weights, incentre,
                    std::min({(kInsetTexels - clearance) / (inradius - clearance), kMaxShiftTexels / way, 1.0f}));
}

struct Claim {
    uint32_t slot = kNone;
    float distance = kInfinity;
};

Image<Claim> nearestTriangles(const PlacedChart& placed) {
    Image<Claim> claims(placed.gridSize.x, placed.gridSize.y, Claim{});
    for (uint32_t slot = 0; slot < placed.chart->triangles.size(); ++slot) {
        const Triangle2 triangle = placed.onGrid(slot);
        // A triangle without area has no normal, so it is a last resort.
        const float handicap = std::abs(cross2(triangle[1] - triangle[0], triangle[2] - triangle[0])) < 1e-5f ? 2 : 0;
        forEachRowInReach(triangle, placed.gridSize - 1, [&](int y, int firstX, int lastX) {
            for (int x = firstX; x <= lastX; ++x) {
                const vec2 centre(x, y);
                const float distance = glm::distance(interpolate(triangle, nearestWeights(triangle, centre)), centre);
                if (distance + handicap < claims.at(x, y).distance) claims.at(x, y) = {slot, distance + handicap};
            }
        });
    }
    return claims;
}

// In tiles, so that rays that are traced together start near each other.
BulkVector<TexelSite> sitesOfChart(const Atlas& atlas, uint32_t chart) {
    const PlacedChart& placed = atlas.charts[chart];
    const Image<Claim> claims = nearestTriangles(placed);
    const auto pageSize = uint32_t(atlas.layout.pageSize);
    BulkVector<TexelSite> sites;
    const auto add = [&](ivec2 cell) {
        const Claim claim = claims.at(cell.x, cell.y);
        if (claim.slot == kNone) return;
        const Triangle2 triangle = placed.onGrid(claim.slot);
        const glm::uvec2 at = placed.onPage(cell);
        sites.push_back({(placed.page * pageSize + at.y) * pageSize + at.x, chart, claim.slot, cell,
                         insetWeights(triangle, nearestWeights(triangle, vec2(cell))), claim.distance});
    };
    for (int top = 0; top < claims.height; top += kTileSide) {
        for (int left = 0; left < claims.width; left += kTileSide) {
            for (int y = top; y < std::min(top + kTileSide, claims.height); ++y) {
                for (int x = left; x < std::min(left + kTileSide, claims.width); ++x) add({x, y});
            }
        }
    }
    return sites;
}

size_t cellsOf(const PlacedChart& chart) { return size_t(chart.gridSize.x) * size_t(chart.gridSize.y); }

// Of the charts from `first` on, as many as are worth one parallel loop.
std::vector<BulkVector<TexelSite>> sitesOfSomeCharts(const Atlas& atlas, size_t first) {
    constexpr size_t kCellsAtOnce = 1 << 18;
    size_t end = first;
    for (size_t cells = 0; end < atlas.charts.size() && cells < kCellsAtOnce; ++end)
        cells += cellsOf(atlas.charts[end]);
    std::vector<BulkVector<TexelSite>> byChart(end - first);
    parallelFor(byChart.size(), 4, [&](size_t i) { byChart[i] = sitesOfChart(atlas, uint32_t(first + i)); });
    return byChart;
}

}  // namespace

BulkVector<TexelSite> findTexelSites(const Atlas& atlas) {
    BulkVector<uint32_t> owner(atlas.layout.pageCount * atlas.layout.texelsPerPage(), kNone);
    BulkVector<TexelSite> sites;
    sites.reserve(owner.size());
    // Kept UVs may have gutters so narrow that two charts reach one texel. The nearer has it.
    const auto add = [&](const TexelSite& site) {
        if (owner[site.texel] == kNone) {
            owner[site.texel] = uint32_t(sites.size());
            sites.push_back(site);
        } else if (site.distance < sites[owner[site.texel]].distance) {
            sites[owner[site.texel]] = site;
        }
    };
    for (size_t chart = 0; chart < atlas.charts.size();) {
        for (const BulkVector<TexelSite>& ofChart : sitesOfSomeCharts(atlas, chart)) {
            std::for_each(ofChart.begin(), ofChart.end(), add);
            ++chart;
        }
    }
    return sites;
}

}  // namespace kiln
