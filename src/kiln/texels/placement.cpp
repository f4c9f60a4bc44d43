#include "kiln/texels/placement.hpp"

#include <atomic>

#include "kiln/atlas/facet.hpp"
#include "kiln/atlas/texel_sites.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/kernel/random.h"
#include "kiln/kernel/warp.h"
#include "kiln/scene/gloss.hpp"
#include "kiln/texels/donors.hpp"
#include "kiln/texels/relocation.hpp"
#include "kiln/texels/sample_sharing.hpp"

namespace kiln {
namespace {

constexpr size_t kSitesPerTask = 8192;

// A tent filter of this radius in texels leaves a straight shadow's edge with a ripple of 7% under bilinear reads. A
// box of one texel leaves 20%.
constexpr float kFilterRadius = 1.35f;

BulkVector<uint32_t> allNone(size_t count) {
    return tabulate(count, [](size_t /*i*/) { return kNone; });
}

// As `pick` with ascending indices, but without a second copy of the whole.
template <class T>
void keepOnly(BulkVector<T>& values, std::span<const uint32_t> indices) {
    BulkVector<T> part(std::min<size_t>(indices.size(), 1 << 17));
    for (size_t first = 0; first < indices.size(); first += part.size()) {
        const size_t count = std::min(part.size(), indices.size() - first);
        parallelFor(count, 4096, [&](size_t i) { part[i] = values[indices[first + i]]; });
        parallelFor(count, 4096, [&](size_t i) { values[first + i] = part[i]; });
    }
    values.resize(indices.size());
}

uint32_t keyOf(InstanceId id, uint32_t chart) {
    return kernel::combineKeys(kernel::combineKeys(kernel::mixBits(id.object), id.part), chart);
}

// A cutout that shows both sides through one set of texels, which get the mean of the two.
bool isLeafCard(const Instance& instance, const PlacedChart& chart) {
    return chart.side == VisibleSide::Both && instance.material->alphaMode == AlphaMode::Mask;
}

// Half a texel along one of the chart's axes. Neither a steep face nor a sliver makes it much longer or shorter.
vec3 halfStep(vec3 along, float texelMetres) {
    const float length = glm::length(along);
    return length > 0 ? along * (0.5f * std::clamp(length, 0.25f * texelMetres, 1.5f * texelMetres) / length) : along;
}

// A facet of a placed chart.
class ChartFacet : public Facet {
public:
    ChartFacet(const Instance& instance, const PlacedChart& chart, uint32_t slot, dvec3 origin)
        : Facet(*chart.mesh, chart.chart->triangles[slot], Placement(instance.worldFromMesh, origin),
                chart.side == VisibleSide::Back),
          tangents(tangentsOf(corners, chart.onGrid(slot))) {
        const float longest = std::max({glm::distance(corners[0], corners[1]), glm::distance(corners[1], corners[2]),
                                        glm::distance(corners[2], corners[0])});
        const auto twiceArea = float(2 * glm::length(areaVector(corners)));
        if (twiceArea > 0)
            sliverError_ = std::numeric_limits<float>::epsilon() * longest * longest * longest / twiceArea;
    }

    // A ray's distance to a sliver has a rounding error that grows with the sliver's aspect ratio.
    float rayOffset(float texelMetres) const {
        constexpr float kMaxOffsetTexels = 0.05f;
        return std::max(rayOffsetOf(corners), std::min(sliverError_, kMaxOffsetTexels * texelMetres));
    }

    std::array<vec3, 2> tangents;

private:
    float sliverError_ = 0;
};

// In texels. Near its border, a coarse chart's filter must not reach over into a finer chart's shadows.
template <class IsOnChart>
float filterRadius(const PlacedChart& chart, const IsOnChart& isOnChart) {
    const float beyondBorder = kFilterRadius * chart.detail / chart.finestNeighbour;
    for (int texels = 0; beyondBorder + float(texels) < kFilterRadius; ++texels) {
        if (!std::ranges::all_of(kGridSteps, [&](ivec2 step) { return isOnChart(step * (texels + 1)); }))
            return beyondBorder + float(texels);
    }
    return kFilterRadius;
}

// Fastest when consecutive sites share a triangle.
class Placer {
public:
    Placer(const Scene& scene, const Atlas& atlas, const GeometryIndex& geometry, std::span<const uint8_t> onSurface,
           Texels& texels)
        : scene_(scene),
          atlas_(atlas),
          origin_(geometry.origin()),
          onSurface_(onSurface),
          texels_(texels),
          relocator_(geometry) {}

    // Fills in the points of these sites, from point `first` on, and marks those that are in the open.
    void place(std::span<const TexelSite> sites, size_t first, uint8_t* open) {
        std::vector<float> bulges(sites.size());
        for (size_t k = 0; k < sites.size(); ++k) bulges[k] = describe(first + k, sites[k]);
        for (size_t k = 0, expected = 0; k < sites.size(); ++k) {
            if (k == expected)
                expected += relocator_.expect({&texels_.points[first + k], sites.size() - k},
                                              {&texels_.info[first + k], sites.size() - k}, kFilterRadius);
            open[k] = relocate(first + k, sites[k], bulges[k]);
        }
    }

    // For a chart whose texels are all buried, though some corner of it may show. Keeps the last try if none is open.
    void placeAnywhere(size_t i, TexelSite site) {
        constexpr uint32_t kTries = 16;
        const PlacedChart& chart = atlas_.charts[site.chart];
        for (uint32_t attempt = 0; attempt < kTries; ++attempt) {
            const kernel::Sampler sampler = kernel::makeSampler(chart.number, attempt);
            site.slot = uint32_t(double(kernel::sample1D(sampler, 0)) * double(chart.chart->triangles.size()));
            const vec2 weights = kernel::sampleTriangle(kernel::sample2D(sampler, 1));
            site.weights = {1 - weights.x - weights.y, weights};
            if (relocate(i, site, describe(i, site)) || chart.side == VisibleSide::None) break;
        }
        texels_.info[i].displaced = texels_.info[i].nearWall = texels_.info[i].cutByGeometry = true;
    }

private:
    // Fills in point i as it lies on its triangle. Returns the Facet's bulge there.
    float describe(size_t i, const TexelSite& site) {
        const PlacedChart& chart = atlas_.charts[site.chart];
        const Instance& instance = scene_.instances[chart.instance];
        const std::pair name(site.chart, site.slot);
        const ChartFacet& facet =
            facet_ && facetId_ == name ? *facet_ : facet_.emplace(instance, chart, site.slot, origin_);
        facetId_ = name;
        const Normals normals = facet.normalsAt(site.weights);
        const auto [alongX, alongY] = facet.tangents;
        const vec2 cellsAcross = glm::min(chart.scale, 1.0f);

        TexelInfo& info = texels_.info[i] = {site.texel, atlas_.texelMetresOf(chart, scene_), chart.detail};
        info.glossy = glossOf(instance.material.get()) > 0;
        GatherPoint& point =
            texels_.points[i] = {.position = interpolate(facet.corners, site.weights),
                                 .normal = normals.shading,
                                 .flags = isLeafCard(instance, chart) ? kernel::kPointTwoSided : 0,
                                 .faceNormal = normals.face,
                                 .rayOffset = std::max(facet.rayOffset(info.metres), chart.minRayOffset),
                                 .halfU = halfStep(cellsAcross.x * alongX, info.metres),
                                 .halfV = halfStep(cellsAcross.y * alongY, info.metres)};
        shareSamples(point, keyOf(instance.id, chart.number), site.cell);
        return facet.bulgeAt(site.weights);
    }

    // Returns whether the point is in the open.
    bool relocate(size_t i, const TexelSite& site, float bulge) {
        const PlacedChart& chart = atlas_.charts[site.chart];
        GatherPoint& point = texels_.points[i];
        TexelInfo& info = texels_.info[i];
        const auto mayMove = [&](ivec2 step) {
            const uint32_t to =
                stepFrom(site.texel, chart.stepX * step.x + chart.stepY * step.y, atlas_.layout.pageSize);
            return to != kNone && texels_.chartAt[to] == site.chart && onSurface_[to];
        };
        const float radius = filterRadius(chart, mayMove);
        if (chart.side != VisibleSide::None && relocator_.relocate(point, info, bulge, radius, std::ref(mayMove)))
            return true;
        point.halfU = point.halfV = vec3(0);
        info.displaced = info.nearWall = info.cutByGeometry = true;
        return false;
    }

    const Scene& scene_;
    const Atlas& atlas_;
    dvec3 origin_;
    std::span<const uint8_t> onSurface_;  // For each texel, whether its centre is on its chart.
    Texels& texels_;
    TexelRelocator relocator_;
    std::optional<ChartFacet> facet_;
    std::pair<uint32_t, uint32_t> facetId_;  // Its chart and slot.
};

}  // namespace

Texels placeTexels(const Scene& scene, const Atlas& atlas, const GeometryIndex& geometry) {
    const BulkVector<TexelSite> sites = findTexelSites(atlas);
    const size_t area = atlas.layout.pageCount * atlas.layout.texelsPerPage();
    Texels texels{BulkVector<GatherPoint>(sites.size()), BulkVector<TexelInfo>(sites.size()), allNone(area),
                  allNone(area)};
    BulkVector<uint8_t> onSurface(area);
    parallelFor(sites.size(), kSitesPerTask, [&](size_t i) {
        constexpr float kRoundingTexels = 0.02f;
        texels.chartAt[sites[i].texel] = sites[i].chart;
        onSurface[sites[i].texel] = sites[i].distance < kRoundingTexels;
    });

    BulkVector<uint8_t> kept(sites.size());
    parallelRanges(sites.size(), 512, [&](size_t begin, size_t end) {
        Placer(scene, atlas, geometry, onSurface, texels)
            .place(std::span(sites).subspan(begin, end - begin), begin, kept.data() + begin);
    });

    const BulkVector<uint32_t> donors = findDonors(sites, kept, texels, atlas, geometry);

    std::vector<std::atomic<bool>> chartHasPoint(atlas.charts.size());
    parallelFor(sites.size(), kSitesPerTask, [&](size_t i) {
        std::atomic<bool>& hasPoint = chartHasPoint[sites[i].chart];
        if ((kept[i] || donors[i] != kNone) && !hasPoint) hasPoint = true;
        if (donors[i] != kNone) kept[i] = false;
    });
    BulkVector<uint32_t> lastResorts =
        indicesWhere(sites.size(), [&](size_t i) { return !chartHasPoint[sites[i].chart]; });
    std::erase_if(lastResorts, [&](uint32_t i) { return chartHasPoint[sites[i].chart].exchange(true); });
    parallelFor(lastResorts.size(), 16, [&](size_t r) {
        Placer(scene, atlas, geometry, onSurface, texels).placeAnywhere(lastResorts[r], sites[lastResorts[r]]);
        kept[lastResorts[r]] = true;
    });

    const BulkVector<uint32_t> keptSites = indicesWhere(sites.size(), [&](size_t i) { return kept[i] != 0; });
    keepOnly(texels.points, keptSites);
    keepOnly(texels.info, keptSites);
    parallelFor(keptSites.size(), kSitesPerTask,
                [&](size_t point) { texels.pointAt[texels.info[point].index] = uint32_t(point); });
    parallelFor(sites.size(), kSitesPerTask, [&](size_t i) {
        if (donors[i] != kNone) texels.pointAt[sites[i].texel] = texels.pointAt[sites[donors[i]].texel];
    });
    return texels;
}

}  // namespace kiln
