#include "kiln/trace/portal_finder.hpp"

#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

constexpr size_t kMaxPortals = 16;

// A ray from a dim point that reaches the sky. The weights of one point's rays add up to 1.
struct EscapedRay {
    vec3 origin, direction;
    float weight;
};

bool escapes(const GeometryIndex& geometry, vec3 from, vec3 direction) {
    return geometry.anyHit({from, 0, direction, kernel::kFar}) != kernel::kRayBlocked;
}

// By area, by triangle and by instance in turn, so that neither wide ground nor a fine mesh takes them all.
std::vector<kernel::SurfacePoint> spreadOverSurfaces(const TraceScene& flat, uint32_t count) {
    std::vector<double> areaCdf{0};
    for (uint32_t t = 0; t < flat.opaqueTriangles; ++t)
        areaCdf.push_back(areaCdf.back() + glm::length(areaVector(flat.corners(t))));
    std::vector<const PlacedMesh*> meshes;
    std::array<std::vector<double>, 3> meshCdfs{{{0}, {0}, {0}}};
    for (const PlacedMesh& mesh : flat.placed) {
        if (mesh.first >= flat.opaqueTriangles || !(areaCdf[mesh.end()] > areaCdf[mesh.first])) continue;
        const double area = flat.copies[mesh.instance].areaScale() * (areaCdf[mesh.end()] - areaCdf[mesh.first]);
        const dvec3 weights(area, mesh.count, 1);
        for (int k = 0; k < 3; ++k) meshCdfs[k].push_back(meshCdfs[k].back() + weights[k]);
        meshes.push_back(&mesh);
    }
    // The index of the interval that `u` falls in, and how far through it.
    const auto invert = [](std::span<const double> cdf, double u) {
        const double value = glm::mix(cdf.front(), cdf.back(), u);
        const auto i = uint32_t(std::upper_bound(cdf.begin() + 1, cdf.end() - 1, value) - cdf.begin() - 1);
        return std::pair(i, (value - cdf[i]) / (cdf[i + 1] - cdf[i]));
    };
    std::vector<kernel::SurfacePoint> points;
    for (uint32_t i = 0; i < count && !meshes.empty(); ++i) {
        const kernel::Sampler rng = kernel::makeSampler(i % 3, i / 3);
        const auto [m, u] = invert(meshCdfs[i % 3], kernel::sample1D(rng, 0));
        const PlacedMesh& mesh = *meshes[m];
        const uint32_t t = mesh.first + (i % 3 == 1 ? std::min(uint32_t(u * mesh.count), mesh.count - 1)
                                                    : invert({&areaCdf[mesh.first], mesh.count + 1}, u).first);
        const kernel::Plane plane = planeOf(flat.tables, t, mesh.instance);
        const vec3 normal = flat.isDoubleSided(t) && kernel::sample1D(rng, 1) < 0.5f ? -plane.normal : plane.normal;
        const vec3 at =
            interpolate(flat.corners(t, mesh.instance), vec3(0, kernel::sampleTriangle(kernel::sample2D(rng, 2))));
        if (normal != vec3(0)) points.push_back({at + plane.rayOffset * normal, normal, normal});
    }
    return points;
}

// `lit` gets the points that see any sky, dim or not.
std::vector<EscapedRay> traceEscapes(const GeometryIndex& geometry, std::vector<kernel::SurfacePoint>& lit) {
    constexpr uint32_t kPoints = 768, kRays = 256, kMostEscapes = 24;
    const std::vector<kernel::SurfacePoint> points = spreadOverSurfaces(geometry.scene(), kPoints);
    std::vector<std::vector<EscapedRay>> found(points.size());
    parallelFor(points.size(), 4, [&](size_t p) {
        for (uint32_t i = 0; i < kRays && found[p].size() <= kMostEscapes; ++i) {
            const vec3 direction =
                kernel::sampleCosine(points[p].normal, kernel::sample2D(kernel::makeSampler(uint32_t(p), i), 0));
            if (escapes(geometry, points[p].position, direction)) found[p].push_back({points[p].position, direction});
        }
    });
    std::vector<EscapedRay> rays;
    for (size_t p = 0; p < points.size(); ++p) {
        const std::vector<EscapedRay>& own = found[p];
        if (!own.empty()) lit.push_back(points[p]);
        for (size_t i = 0; own.size() <= kMostEscapes && i < own.size(); ++i)
            rays.push_back({own[i].origin, own[i].direction, 1 / float(own.size())});
    }
    return rays;
}

// The plane, facing outdoors, of the first face that a ray meets as it is turned aside.
std::optional<vec4> wallBeside(const GeometryIndex& geometry, const EscapedRay& ray, uint32_t key) {
    constexpr float kCosFacing = 0.35f;
    for (int step = 0; step < 12; ++step) {
        const float sine = 0.01f * std::pow(1.45f, float(step));
        const vec3 direction =
            kernel::sphericalDirection(ray.direction, sine, kernel::sineFromCosine(sine), kernel::fractionOf(key, 0));
        const std::optional<RayHit> hit = geometry.closest(ray.origin, direction, kernel::kFar);
        if (!hit || std::abs(glm::dot(hit->normal, ray.direction)) < kCosFacing) continue;
        const vec3 outwards = hit->backFace ? hit->normal : -hit->normal;
        return vec4(outwards, glm::dot(outwards, ray.origin + direction * hit->distance));
    }
    return std::nullopt;
}

// The rectangle round those rays that cross the plane in one patch with the seed's.
std::optional<kernel::Portal> rectangleRound(std::span<const EscapedRay> rays, size_t seed, vec4 plane, float metre) {
    constexpr float kCellMetres = 0.25f, kMarginMetres = 0.03f, kFurthestMetres = 100;
    constexpr size_t kMinRays = 6;
    const vec3 normal = plane, alongU = unitOr(glm::cross(vec3(0, 1, 0), normal), vec3(1, 0, 0));
    const vec3 alongV = glm::cross(normal, alongU);
    std::map<std::pair<int, int>, std::vector<vec2>> cells;
    std::vector<std::pair<int, int>> pending;
    for (size_t i = 0; i < rays.size(); ++i) {
        const float facing = glm::dot(rays[i].direction, normal), gap = plane.w - glm::dot(rays[i].origin, normal);
        if (gap <= 0 || facing * kFurthestMetres * metre < gap) continue;
        const vec3 crossing = rays[i].origin + rays[i].direction * (gap / facing);
        const vec2 at(glm::dot(crossing, alongU), glm::dot(crossing, alongV));
        const ivec2 cell = glm::clamp(glm::floor(at / (kCellMetres * metre)), -1e9f, 1e9f);
        cells[{cell.x, cell.y}].push_back(at);
        if (i == seed) pending.emplace_back(cell.x, cell.y);
    }
    Bounds<vec2> box;
    size_t count = 0;
    while (!pending.empty()) {
        const auto cell = cells.extract(pending.back());
        pending.pop_back();
        if (!cell) continue;
        for (const vec2 at : cell.mapped()) box.add(at);
        count += cell.mapped().size();
        for (int k = 0; k < 9; ++k) pending.emplace_back(cell.key().first + k % 3 - 1, cell.key().second + k / 3 - 1);
    }
    if (count < kMinRays) return std::nullopt;
    // The range of n samples falls short of the whole by about 2 / n.
    const vec2 half = box.size() * (0.5f + 2 / float(count)) + kMarginMetres * metre;
    return kernel::Portal{.centre = normal * plane.w + alongU * box.centre().x + alongV * box.centre().y,
                          .halfU = alongU * half.x,
                          .halfV = alongV * half.y};
}

// The stops by which the portal finds the ray more often than sampling the BRDF does.
float gainFor(const kernel::Portal& portal, const EscapedRay& ray) {
    return ray.weight * std::log2(std::max(1.0f, kernel::portalPdf(portal, ray.origin, ray.direction)));
}

// Every point that a portal serves traces a ray more, whether it needs one or not.
float priceOf(const kernel::Portal& portal, std::span<const kernel::SurfacePoint> points) {
    constexpr float kStopsPerPoint = 1;
    return kStopsPerPoint * float(std::ranges::count_if(points, [&](const kernel::SurfacePoint& point) {
               return point.position == glm::clamp(point.position, portal.low, portal.high) &&
                      kernel::portalImportance(portal, point.position, point.normal) > 0;
           }));
}

}  // namespace

Portals findPortals(const GeometryIndex& geometry) {
    constexpr size_t kProposals = 128;
    constexpr float kMinGain = 3;
    const float metre = geometry.scene().metre;
    std::vector<kernel::SurfacePoint> lit;
    std::vector<EscapedRay> rays = traceEscapes(geometry, lit);
    std::vector<std::optional<kernel::Portal>> proposals(std::min(kProposals, rays.size()));
    parallelFor(proposals.size(), 1, [&](size_t p) {
        const size_t seed = startOfPart(p, proposals.size(), rays.size());
        if (const std::optional<vec4> plane = wallBeside(geometry, rays[seed], uint32_t(p)))
            proposals[p] = rectangleRound(rays, seed, *plane, metre);
    });
    Portals portals;
    while (portals.size() < kMaxPortals && !proposals.empty()) {
        std::vector<float> gains(proposals.size());
        parallelFor(gains.size(), 8, [&](size_t p) {
            for (size_t r = 0; proposals[p] && r < rays.size(); ++r) gains[p] += gainFor(*proposals[p], rays[r]);
        });
        const auto best = std::ranges::max_element(gains);
        if (*best < kMinGain) break;
        kernel::Portal portal = *proposals[size_t(best - gains.begin())];
        Bounds<vec3> served;
        for (int k = 0; k < 4; ++k)
            served.add(portal.centre + (k & 1 ? portal.halfU : -portal.halfU) + (k & 2 ? portal.halfV : -portal.halfV));
        std::erase_if(rays, [&](const EscapedRay& ray) {
            const bool through = kernel::portalPdf(portal, ray.origin, ray.direction) > 0;
            if (through) served.add(ray.origin);
            return through;
        });
        const vec3 margin = 0.1f * served.size() + 0.5f * metre;
        std::tie(portal.low, portal.high) = std::pair(served.low - margin, served.high + margin);
        if (*best > priceOf(portal, lit)) portals.push_back(portal);
    }
    return portals;
}

void installPortals(const Portals& portals, kernel::Tables& tables) {
    tables.constants.portalCount = uint32_t(portals.size());
    for (const auto& [low, high, centre, halfU, halfV] : portals) {
        for (const vec3 v : {low, high, centre, halfU, halfV})
            tables.skyRows.insert(tables.skyRows.end(), {v.x, v.y, v.z});
    }
}

}  // namespace kiln
