#include "kiln/reflections/probe_selection.hpp"

#include <bit>
#include <numeric>

#include "kiln/atlas/open_space.hpp"
#include "kiln/scene/gloss.hpp"

namespace kiln {
namespace {

constexpr size_t kDemands = 1024, kCandidates = 256;
constexpr uint32_t kCandidateRays = 96, kFinalRays = 1024;

float glossOfInstance(const Instance& instance) { return instance.drawn ? glossOf(instance.material.get()) : 0; }

// Equally important points. An instance counts by its gloss and its width, so that a tap is not lost beside a floor.
std::vector<kernel::SurfacePoint> sampleDemand(const Scene& scene, const Atlas& atlas, const Texels& texels,
                                               float leastGloss, dvec3 origin) {
    constexpr size_t kMaxTexels = 1 << 17;
    const size_t stride = texels.points.size() / kMaxTexels + 1;
    std::vector<std::pair<kernel::SurfacePoint, uint32_t>> points;
    std::vector<double> areas, instanceAreas(scene.instances.size());
    const auto add = [&](const kernel::SurfacePoint& point, uint32_t instance, double area) {
        points.emplace_back(point, instance);
        instanceAreas[instance] += areas.emplace_back(area);
    };
    for (size_t i = 0; i < texels.points.size(); i += stride) {
        const GatherPoint& point = texels.points[i];
        const PlacedChart& chart = atlas.charts[texels.chartAt[texels.info[i].index]];
        if (chart.side != VisibleSide::None)
            add({point.position + point.faceNormal * point.rayOffset, point.faceNormal}, chart.instance,
                std::pow(texels.info[i].metres, 2) * double(stride));
    }
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
        const Instance& instance = scene.instances[i];
        constexpr size_t kFaces = 8;
        if (instance.getsLightmap() || instance.mesh->indices.empty() || !(glossOfInstance(instance) > 0)) continue;
        const Placement placement(instance.worldFromMesh, origin);
        for (size_t k = 0; k < kFaces; ++k) {
            const Triangle3 corners =
                placement.triangle(*instance.mesh, startOfPart(k, kFaces, instance.mesh->triangleCount()));
            const vec3 normal = unitOr(placement.frontArea(corners), {0, 1, 0});
            add({interpolate(corners, vec3(1.0f / 3)) + normal * rayOffsetOf(corners), normal}, i,
                glm::length(areaVector(corners)) * double(instance.mesh->triangleCount()) / kFaces);
        }
    }
    std::vector<double> cdf{0};
    for (size_t p = 0; p < points.size(); ++p) {
        const uint32_t i = points[p].second;
        const double gloss = std::sqrt(std::max(glossOfInstance(scene.instances[i]), leastGloss));
        cdf.push_back(cdf.back() + (areas[p] > 0 ? gloss * areas[p] / std::sqrt(instanceAreas[i]) : 0));
    }
    std::vector<kernel::SurfacePoint> demand;
    for (size_t k = 0; k < kDemands && cdf.back() > 0; ++k) {
        const auto after = std::ranges::upper_bound(cdf, (double(k) + 0.5) / kDemands * cdf.back());
        demand.push_back(points[size_t(after - cdf.begin() - 1)].first);
    }
    return demand;
}

struct Demand {
    kernel::SurfacePoint point;
    float skyFraction;
    float weight;  // 1 on average.
};

// What no one can stand near, such as the outside of a stage set, counts only if that is all there is.
BulkVector<Demand> weighDemand(std::span<const kernel::SurfacePoint> points, const GeometryIndex& geometry) {
    constexpr uint32_t kLooks = 16;
    constexpr float kUnseenWeight = 0.01f;
    BulkVector<Demand> demand = tabulate(points.size(), [&](size_t d) {
        const vec3 from = points[d].position;
        bool seen = false;
        for (uint32_t look = 0; look < kLooks && !seen; ++look) {
            const kernel::Sampler rng = kernel::makeSampler(uint32_t(d), look);
            const vec3 direction = kernel::sampleCosine(points[d].normal, kernel::sample2D(rng, 0));
            seen = passesEyeLevel(geometry, from, direction, kernel::sample1D(rng, 1));
        }
        return Demand{points[d], skyFractionAt(geometry, from), seen ? 1 : kUnseenWeight};
    });
    float total = 0;
    for (const Demand& each : demand) total += each.weight;
    for (Demand& each : demand) each.weight *= float(demand.size()) / total;
    return demand;
}

// Out from the surface, and then a part of the way to the middle of the room that is found there.
ProbeSpace candidateFor(const GeometryIndex& geometry, const kernel::SurfacePoint& surface, uint32_t number) {
    const float metre = geometry.scene().metre;
    const vec3 direction =
        kernel::sampleCone(surface.normal, 0.4f, kernel::sample2D(kernel::makeSampler(0, number), 0));
    const float room = geometry.closest(surface.position, direction, 4 * metre).value_or(RayHit{4 * metre}).distance;
    const ProbeSpace first = fitBox(geometry, surface.position + direction * (room / 2), kCandidateRays);
    const vec3 nearer = glm::mix(first.position, middleOf(first, metre), 1 - 0.3f * float(number % 3));
    return canSee(geometry, first.position, nearer) ? fitBox(geometry, nearer, kCandidateRays) : first;
}

// How well the probe would serve each point.
std::vector<float> serviceOf(const GeometryIndex& geometry, const ProbeSpace& space, std::span<const Demand> demand) {
    constexpr float kNegligible = 0.03f;
    std::vector<float> service(demand.size());
    for (size_t d = 0; d < demand.size(); ++d) {
        const auto& [position, normal, unused] = demand[d].point;
        const float fit = space.fitFor(position, demand[d].skyFraction, geometry.scene().metre);
        if (fit < kNegligible) continue;
        // A face that is turned from the probe may still be in its room, so the air before it is asked.
        const float step = 0.3f * geometry.scene().metre;
        const bool turnedAway = glm::dot(space.position - position, normal) <= 0;
        const vec3 from = turnedAway ? position + normal * step : position;
        if (canSee(geometry, from, space.position) && canSee(geometry, position, from))
            service[d] = demand[d].weight * fit * space.clearFraction * space.clearFraction;
    }
    return service;
}

ProbeSpace placedByHand(const GeometryIndex& geometry, const ReflectionMarker& marker) {
    ProbeSpace space = fitBox(geometry, marker.position - geometry.origin(), kFinalRays);
    if (marker.sizeMetres)
        std::tie(space.axes, space.box) =
            std::pair(marker.axes, Bounds<vec3>{*marker.sizeMetres / -2.0f, *marker.sizeMetres / 2.0f});
    space.clearFraction = 1;
    if (marker.sizeMetres) space.skyFraction = 0;
    space.rangeMetres *= 4;
    return space;
}

}  // namespace

bool bakesReflections(const Scene& scene, const BakeSettings& settings) {
    if (settings.reflections) return *settings.reflections > 0;
    return !settings.reference &&
           (!scene.reflectionMarkers.empty() ||
            std::ranges::any_of(scene.instances, [](const Instance& i) { return glossOfInstance(i) > 0; }));
}

int reflectionSideFor(const Scene& scene, const BakeSettings& settings) {
    constexpr int kLeast = 64, kMost = BakedReflections::kLargestSide;
    if (settings.reflections || !scene.reflectionMarkers.empty()) return kMost;
    float roughness = 1;
    for (const Instance& instance : scene.instances) {
        if (glossOfInstance(instance) > 0) roughness = std::min(roughness, leastRoughnessOf(*instance.material));
    }
    int side = kLeast;
    while (side < kMost && BakedReflections::alphaOfSide(side) > 1.3f * roughness * roughness) side *= 2;
    return side;
}

std::vector<ProbeSpace> chooseReflectionProbes(const Scene& scene, const BakeSettings& settings, const Atlas& atlas,
                                               const Texels& texels, const GeometryIndex& geometry) {
    // Unless a number is asked for, a probe must be worth its bytes, and mostly serve what no other does.
    constexpr size_t kUsualMost = 32;
    constexpr float kLeastGain = 0.004f * kDemands, kLeastNewFraction = 0.25f, kGlossOfMatte = 1e-3f;
    const bool asked = settings.reflections.has_value();
    const BulkVector<Demand> demand =
        weighDemand(sampleDemand(scene, atlas, texels, asked ? kGlossOfMatte : 0, geometry.origin()), geometry);

    const size_t byHand = scene.reflectionMarkers.size();
    std::vector<ProbeSpace> spaces(byHand + (demand.empty() ? 0 : kCandidates)), chosen;
    std::vector<std::vector<float>> services(spaces.size());
    parallelFor(spaces.size(), 1, [&](size_t s) {
        spaces[s] = s < byHand
                        ? placedByHand(geometry, scene.reflectionMarkers[s])
                        : candidateFor(geometry, demand[(s - byHand) * kDemands / kCandidates].point, uint32_t(s));
        services[s] = serviceOf(geometry, spaces[s], demand);
    });

    std::vector<float> served(demand.size());
    const auto gainOf = [&](const std::vector<float>& service) {
        float gain = 0;
        for (size_t d = 0; d < served.size(); ++d) gain += std::max(0.0f, service[d] - served[d]);
        const float alone = std::accumulate(service.begin(), service.end(), 0.0f);
        return asked || (gain >= kLeastGain && gain >= kLeastNewFraction * alone) ? gain : 0;
    };
    while (chosen.size() < std::max<size_t>(byHand, settings.reflections.value_or(kUsualMost)) && !spaces.empty()) {
        size_t next = chosen.size();
        if (next >= byHand) {
            const BulkVector<float> gains = tabulate(services.size(), [&](size_t s) { return gainOf(services[s]); });
            next = size_t(std::ranges::max_element(gains) - gains.begin());
            if (!(gains[next] > 0)) break;
        }
        chosen.push_back(spaces[next]);
        std::ranges::transform(served, services[next], served.begin(), [](float a, float b) { return std::max(a, b); });
    }
    parallelFor(chosen.size() - byHand, 1,
                [&](size_t p) { chosen[byHand + p] = fitBox(geometry, chosen[byHand + p].position, kFinalRays); });
    return chosen;
}

}  // namespace kiln
