#include "kiln/bake/placement.hpp"

#include "kiln/atlas/texel_sites.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/kernel/random.h"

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

vec3 noLongerThan(vec3 v, float limit) { return glm::length(v) > limit ? v * (limit / glm::length(v)) : v; }

GatherPoint pointOfSite(const Scene& scene, const Atlas& atlas, const TexelSite& site, dvec3 origin) {
    const PlacedChart& chart = atlas.charts[site.chart];
    const Instance& instance = scene.instances[chart.instance];
    const Mesh& mesh = *instance.mesh;
    const Placement placement(instance.worldFromMesh, origin);
    const uint32_t triangle = chart.chart->triangles[site.slot];
    const Triangle3 corners = placement.triangle(mesh, triangle);

    GatherPoint point{};
    point.position = interpolate(corners, site.weights);
    point.key = keyOf(instance.id, chart.number, site.cell);
    point.flags = isLeafCard(instance) ? kernel::kPointTwoSided : 0;
    point.lift = liftOf(corners);
    point.normal = point.faceNormal = unitOr(placement.frontArea(corners), vec3(0, 1, 0));
    if (!mesh.normals.empty()) {
        const vec3 smooth = placement.normal(interpolate(mesh.corners(mesh.normals, triangle), site.weights));
        if (smooth != vec3(0)) point.normal = smooth;
        if (glm::dot(point.normal, point.faceNormal) < 0) point.faceNormal = -point.faceNormal;
    }
    const auto [alongX, alongY] = tangentsOf(corners, chart.onGrid(site.slot));
    const vec2 cellsAcross = glm::min(chart.scale, 1.0f);
    const float limit = 0.75f / (atlas.layout.texelsPerMetre * instance.densityScale);
    point.halfU = noLongerThan(0.5f * cellsAcross.x * alongX, limit);
    point.halfV = noLongerThan(0.5f * cellsAcross.y * alongY, limit);
    return point;
}

// The share of `reach`, both ways from `from`, that is clear of geometry.
float clearShare(const RayQuery& rays, vec3 from, vec3 reach) {
    constexpr float kMargin = 0.9f;
    const float length = glm::length(reach);
    float share = 1;
    for (const float side : {1.0f, -1.0f}) {
        const auto hit = length > 0 ? rays.closest(from, reach * (side / length), length) : std::nullopt;
        if (hit) share = std::min(share, kMargin * hit->distance / length);
    }
    return share;
}

// Shrinks the footprint until nothing stands in it. Returns whether anything did.
bool clipFootprint(GatherPoint& point, const RayQuery& rays) {
    const vec3 from = point.position + point.faceNormal * point.lift;
    const float alongU = clearShare(rays, from, point.halfU), alongV = clearShare(rays, from, point.halfV);
    point.halfU *= alongU;
    point.halfV *= alongV;
    const float diagonal =
        std::min(clearShare(rays, from, point.halfU + point.halfV), clearShare(rays, from, point.halfU - point.halfV));
    point.halfU *= diagonal;
    point.halfV *= diagonal;
    return std::min({alongU, alongV, diagonal}) < 1;
}

}  // namespace

Texels placeTexels(const Scene& scene, const Atlas& atlas, const RayQuery& rays) {
    const std::vector<TexelSite> sites = findTexelSites(atlas);
    Texels texels{std::vector<GatherPoint>(sites.size()), std::vector<uint32_t>(sites.size()),
                  std::vector<uint8_t>(sites.size())};
    parallelFor(sites.size(), 256, [&](size_t i) {
        texels.points[i] = pointOfSite(scene, atlas, sites[i], rays.origin());
        texels.indices[i] = sites[i].texel;
        texels.crowded[i] = clipFootprint(texels.points[i], rays);
    });
    return texels;
}

}  // namespace kiln
