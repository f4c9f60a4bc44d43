#include "kiln/texels/placement.hpp"

#include <atomic>

#include "kiln/atlas/texel_sites.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/kernel/random.h"
#include "kiln/kernel/warp.h"
#include "kiln/scene/gloss.hpp"
#include "kiln/texels/donors.hpp"
#include "kiln/texels/relocation.hpp"

namespace kiln {
namespace {

constexpr size_t kSitesPerTask = 8192;

// A tent filter of this radius in texels leaves a straight shadow's edge with a ripple of 7% under bilinear reads. A
// box of one texel leaves 20%.
constexpr float kFilterRadius = 1.35f;

BulkVector<uint32_t> allNone(size_t count) {
    return tabulate(count, [](size_t /*i*/) { return kNone; });
}

uint32_t keyOf(InstanceId id, uint32_t chart, ivec2 cell) {
    uint32_t key = kernel::mixBits(id.object);
    for (const uint32_t part : {id.part, chart, uint32_t(cell.x), uint32_t(cell.y)})
        key = kernel::combineKeys(key, part);
    return key;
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

// One triangle of a chart in the world, with what all its texels share.
class Facet {
public:
    Facet(const Instance& instance, const PlacedChart& chart, uint32_t slot, dvec3 origin)
        : side_(chart.side == VisibleSide::Back ? -1 : 1) {
        const Mesh& mesh = *chart.mesh;
        const Placement placement(instance.worldFromMesh, origin);
        const uint32_t triangle = chart.chart->triangles[slot];
        corners = placement.triangle(mesh, triangle);
        tangents = tangentsOf(corners, chart.onGrid(slot));
        face_ = unitOr(placement.frontArea(corners), placement.normalsAt(mesh, triangle, vec3(1.0f / 3)).face);
        const float longest = std::max({glm::distance(corners[0], corners[1]), glm::distance(corners[1], corners[2]),
                                        glm::distance(corners[2], corners[0])});
        const auto twiceArea = float(2 * glm::length(areaVector(corners)));
        if (twiceArea > 0)
            sliverError_ = std::numeric_limits<float>::epsilon() * longest * longest * longest / twiceArea;
        if (mesh.normals.empty()) return;
        const Triangle3 normals = mesh.corners(mesh.normals, triangle);
        for (size_t c = 0; c < 3; ++c) normals_[c] = placement.normal(normals[c]);
    }

    // The normals of the side that is lit.
    Normals normalsAt(vec3 weights) const {
        const vec3 smooth = unitOr(interpolate(normals_, weights), face_);
        return {side_ * smooth, glm::dot(smooth, face_) < 0 ? -side_ * face_ : side_ * face_};
    }

    // How far the curve that smooth normals describe lies above the flat triangle. From there, a facet that has turned
    // just away from a light does not shadow itself (Hanika, "Hacking the Shadow Terminator", 2021).
    float bulgeAt(vec3 weights) const {
        const vec3 position = interpolate(corners, weights);
        float depth = 0;
        for (int c = 0; c < 3; ++c) depth += weights[c] * glm::dot(corners[c] - position, side_ * normals_[c]);
        return std::max(depth, 0.0f);
    }

    // A ray's distance to a sliver has a rounding error that grows with the sliver's aspect ratio.
    float rayOffset(float texelMetres) const {
        constexpr float kMaxOffsetTexels = 0.05f;
        return std::max(rayOffsetOf(corners), std::min(sliverError_, kMaxOffsetTexels * texelMetres));
    }

    Triangle3 corners;
    std::array<vec3, 2> tangents;

private:
    float side_, sliverError_ = 0;
    vec3 face_;
    Triangle3 normals_{};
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

    // Fills in point i, and returns whether it is in the open.
    bool place(size_t i, const TexelSite& site) {
        const PlacedChart& chart = atlas_.charts[site.chart];
        const Instance& instance = scene_.instances[chart.instance];
        const std::pair name(site.chart, site.slot);
        const Facet& facet = facet_ && facetId_ == name ? *facet_ : facet_.emplace(instance, chart, site.slot, origin_);
        facetId_ = name;
        const Normals normals = facet.normalsAt(site.weights);
        const auto [alongX, alongY] = facet.tangents;
        const vec2 cellsAcross = glm::min(chart.scale, 1.0f);

        TexelInfo& info = texels_.info[i] = {site.texel, atlas_.texelMetresOf(chart, scene_), chart.detail};
        info.glossy = glossOf(instance.material.get()) > 0;
        GatherPoint& point =
            texels_.points[i] = {.position = interpolate(facet.corners, site.weights),
                                 .key = keyOf(instance.id, chart.number, site.cell),
                                 .normal = normals.shading,
                                 .flags = isLeafCard(instance, chart) ? kernel::kPointTwoSided : 0,
                                 .faceNormal = normals.face,
                                 .rayOffset = std::max(facet.rayOffset(info.metres), chart.minRayOffset),
                                 .halfU = halfStep(cellsAcross.x * alongX, info.metres),
                                 .halfV = halfStep(cellsAcross.y * alongY, info.metres)};
        const auto mayMove = [&](ivec2 step) {
            const uint32_t to =
                stepFrom(site.texel, chart.stepX * step.x + chart.stepY * step.y, atlas_.layout.pageSize);
            return to != kNone && texels_.chartAt[to] == site.chart && onSurface_[to];
        };
        const float radius = filterRadius(chart, mayMove);
        if (chart.side != VisibleSide::None &&
            relocator_.relocate(point, info, facet.bulgeAt(site.weights), radius, std::ref(mayMove)))
            return true;
        point.halfU = point.halfV = vec3(0);
        info.displaced = info.nearWall = info.cutByGeometry = true;
        return false;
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
            if (place(i, site) || chart.side == VisibleSide::None) break;
        }
        texels_.info[i].displaced = texels_.info[i].nearWall = texels_.info[i].cutByGeometry = true;
    }

private:
    const Scene& scene_;
    const Atlas& atlas_;
    dvec3 origin_;
    std::span<const uint8_t> onSurface_;  // For each texel, whether its centre is on its chart.
    Texels& texels_;
    TexelRelocator relocator_;
    std::optional<Facet> facet_;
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
        Placer placer(scene, atlas, geometry, onSurface, texels);
        for (size_t i = begin; i < end; ++i) kept[i] = placer.place(i, sites[i]);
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
    texels.points = pick(texels.points, keptSites);
    texels.info = pick(texels.info, keptSites);
    parallelFor(keptSites.size(), kSitesPerTask,
                [&](size_t point) { texels.pointAt[texels.info[point].index] = uint32_t(point); });
    parallelFor(sites.size(), kSitesPerTask, [&](size_t i) {
        if (donors[i] != kNone) texels.pointAt[sites[i].texel] = texels.pointAt[sites[donors[i]].texel];
    });
    return texels;
}

}  // namespace kiln
