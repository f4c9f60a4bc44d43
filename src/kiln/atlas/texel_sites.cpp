#include "kiln/atlas/texel_sites.hpp"

#include <atomic>
#include <bit>
#include <numeric>
#include <unordered_map>

#include "kiln/atlas/footprint.hpp"
#include "kiln/core/image.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

constexpr float kInsetTexels = 0.05f;
constexpr float kMaxShiftTexels = 0.25f;
constexpr int kTileSide = 8;

// Some rows of one chart, in whole tiles. A large chart is split into bands to spread it over threads.
struct Band {
    uint32_t chart;
    int top, rows;
    uint32_t model;  // The first of the bands that are alike, since they are of copies of one chart at one size.
};

struct NearestTriangle {
    uint32_t slot;
    float distance;
};

std::vector<Band> bandsOf(const Atlas& atlas) {
    constexpr int kBandRows = 8 * kTileSide;
    std::vector<Band> bands;
    std::unordered_map<const Chart*, uint32_t> lastModels;
    for (uint32_t chart = 0; chart < atlas.charts.size(); ++chart) {
        const PlacedChart& placed = atlas.charts[chart];
        const auto isAlike = [&](const PlacedChart& other) {
            return other.gridSize == placed.gridSize && other.scale == placed.scale && other.offset == placed.offset;
        };
        const auto [last, added] = lastModels.try_emplace(placed.chart);
        if (added || !isAlike(atlas.charts[bands[last->second].chart])) last->second = uint32_t(bands.size());
        for (int top = 0; top < placed.gridSize.y; top += kBandRows)
            bands.push_back(
                {chart, top, std::min(kBandRows, placed.gridSize.y - top), last->second + uint32_t(top / kBandRows)});
    }
    return bands;
}

Image<NearestTriangle> rasteriseBand(const PlacedChart& placed, const Band& band) {
    Image<NearestTriangle> nearest(placed.gridSize.x, band.rows, {kNone, kInfinity});
    for (uint32_t slot = 0; slot < placed.chart->triangles.size(); ++slot) {
        const Triangle2 triangle = placed.onGrid(slot);
        if (std::max({triangle[0].y, triangle[1].y, triangle[2].y}) < float(band.top - 1)) continue;
        // A triangle without area has no normal, so it is a last resort.
        const float penalty = std::abs(cross2(triangle[1] - triangle[0], triangle[2] - triangle[0])) < 1e-5f ? 2 : 0;
        rasteriseFootprint(triangle, {nearest.width - 1, band.top + band.rows - 1}, [&](int y, int firstX, int lastX) {
            for (int x = firstX; x <= lastX && y >= band.top; ++x) {
                NearestTriangle& entry = nearest.at(x, y - band.top);
                const float distance = entry.distance > 0 ? penalty + distanceFrom(triangle, vec2(x, y)) : 0;
                if (distance < entry.distance) entry = {slot, distance};
            }
        });
    }
    return nearest;
}

// Writes tile by tile, so that rays which are traced together start close together. Rows alternate in direction, so
// that most sites are beside the one before.
void writeSites(const Atlas& atlas, const Band& band, const Image<NearestTriangle>& nearest, TexelSite* next) {
    const PlacedChart& placed = atlas.charts[band.chart];
    const auto pageSize = uint32_t(atlas.layout.pageSize);
    const auto add = [&](NearestTriangle entry, ivec2 cell) {
        if (entry.slot == kNone) return;
        const Triangle2 triangle = placed.onGrid(entry.slot);
        const glm::uvec2 at = placed.onPage(cell);
        *next++ = {(placed.page * pageSize + at.y) * pageSize + at.x,
                   band.chart,
                   entry.slot,
                   cell,
                   insetWeights(triangle, nearestWeights(triangle, vec2(cell))),
                   entry.distance};
    };
    for (int top = 0; top < nearest.height; top += kTileSide) {
        for (int left = 0; left < nearest.width; left += kTileSide) {
            for (int y = top; y < std::min(top + kTileSide, nearest.height); ++y) {
                const int width = std::min(kTileSide, nearest.width - left);
                for (int step = 0; step < width; ++step) {
                    const int x = left + (y % 2 ? width - 1 - step : step);
                    add(nearest.at(x, y), {x, band.top + y});
                }
            }
        }
    }
}

// Kept UVs may have gutters so narrow that two charts reach one texel. The nearer chart wins, or else the earlier.
void resolveSharedTexels(BulkVector<TexelSite>& sites, size_t texels) {
    BulkVector<uint64_t> ranks(texels);
    const auto rankOf = [&](size_t i) { return ~(uint64_t(std::bit_cast<uint32_t>(sites[i].distance)) << 32 | i); };
    parallelFor(sites.size(), 8192, [&](size_t i) {
        const std::atomic_ref best(ranks[sites[i].texel]);
        for (uint64_t seen = 0; seen < rankOf(i) && !best.compare_exchange_weak(seen, rankOf(i));) continue;
    });
    const BulkVector<uint32_t> winners =
        indicesWhere(sites.size(), [&](size_t i) { return ranks[sites[i].texel] == rankOf(i); });
    if (winners.size() < sites.size()) sites = pick(sites, winners);
}

}  // namespace

float distanceFrom(const Triangle2& triangle, vec2 point) {
    const auto [a, b, c] = triangle;
    const vec3 sides(cross2(b - a, point - a), cross2(c - b, point - b), cross2(a - c, point - c));
    if (largest(sides) < 0 || largest(-sides) < 0) return 0;
    const auto squaredFrom = [&](vec2 from, vec2 to) {
        const vec2 gap = point - from - (to - from) * nearestAlong(std::array{from, to}, point);
        return glm::dot(gap, gap);
    };
    return std::sqrt(std::min({squaredFrom(a, b), squaredFrom(b, c), squaredFrom(c, a)}));
}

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
    // The nearest point of a smaller triangle about the incentre. In a sharp corner that is far away.
    const float shrink = std::min(kInsetTexels / inradius, 1.0f);
    const vec2 centre = interpolate(triangle, incentre), at = interpolate(triangle, weights);
    const Triangle2 inner{glm::mix(triangle[0], centre, shrink), glm::mix(triangle[1], centre, shrink),
                          glm::mix(triangle[2], centre, shrink)};
    const vec3 inset = glm::mix(nearestWeights(inner, at), incentre, shrink);
    return glm::mix(weights, inset, std::min(kMaxShiftTexels / glm::distance(at, interpolate(triangle, inset)), 1.0f));
}

BulkVector<TexelSite> findTexelSites(const Atlas& atlas) {
    const std::vector<Band> bands = bandsOf(atlas);
    std::vector<Image<NearestTriangle>> nearest(bands.size());
    std::vector<size_t> starts(bands.size() + 1);
    parallelFor(bands.size(), 1, [&](size_t b) {
        if (bands[b].model != b) return;
        nearest[b] = rasteriseBand(atlas.charts[bands[b].chart], bands[b]);
        starts[b + 1] =
            size_t(std::ranges::count_if(nearest[b].pixels, [](NearestTriangle entry) { return entry.slot != kNone; }));
    });
    for (size_t b = 0; b < bands.size(); ++b) starts[b + 1] = starts[bands[b].model + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    BulkVector<TexelSite> sites(starts.back());
    parallelFor(bands.size(), 1,
                [&](size_t b) { writeSites(atlas, bands[b], nearest[bands[b].model], sites.data() + starts[b]); });
    nearest.clear();
    resolveSharedTexels(sites, atlas.layout.pageCount * atlas.layout.texelsPerPage());
    return sites;
}

}  // namespace kiln
