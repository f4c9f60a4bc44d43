#include "kiln/scene/conventions.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "kiln/kernel/random.h"
#include "kiln/kernel/warp.h"
#include "kiln/scene/proximity.hpp"

namespace kiln {
namespace {

using IsTagged = std::function<bool(const Instance&)>;

bool blocksLight(const Instance& instance) {
    const Material* material = instance.material.get();
    return instance.still && instance.casts &&
           (!material ||
            (material->alphaMode == AlphaMode::Opaque && !material->transmits() && !material->transmitsDiffusely()));
}

void assume(Scene& scene, const std::set<uint32_t>& instances, std::string_view what) {
    constexpr size_t kMaxNames = 8;
    std::set<std::string> names;
    for (const uint32_t i : instances) names.insert(scene.instances[i].name);
    if (names.empty()) return;
    const auto end = std::next(names.begin(), std::ptrdiff_t(std::min(names.size(), kMaxNames)));
    const std::string rest = end == names.end() ? "" : fmt::format(" and {} more", names.size() - kMaxNames);
    scene.assumptions.push_back(fmt::format("{}: '{}'{}. Set kiln_cast to true to overrule this", what,
                                            fmt::join(names.begin(), end, "', '"), rest));
}

// Unlit meshes that together enclose all the rest, and are far taller: a dome, or the faces of a sky box.
void findBackdrops(Scene& scene, const IsTagged& isTagged) {
    constexpr double kTallerThanARoom = 20;
    const auto isUnlit = [](const Instance& i) { return i.still && i.material && i.material->unlit; };
    const auto widthOf = [](const Bounds<dvec3>& box) { return std::max(box.size().x, box.size().z); };
    const Bounds<dvec3> level = boundsOf(scene, [&](const Instance& i) { return i.still && !isUnlit(i); });
    if (level.empty()) return;
    std::set<uint32_t> backdrops;
    Bounds<dvec3> shell;
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
        if (!isUnlit(scene.instances[i])) continue;
        const Bounds<dvec3> own = boundsOf({{scene.instances[i]}}, isUnlit);
        if (widthOf(own) < 0.9 * widthOf(level)) continue;
        shell.add(own);
        // An unlit ground is no part of the sky.
        if (own.high.y > level.high.y && scene.instances[i].casts && !isTagged(scene.instances[i])) backdrops.insert(i);
    }
    const double height = shell.size().y;
    if (backdrops.empty() || glm::clamp(level.centre(), shell.low, shell.high) != level.centre() ||
        height < 3 * level.size().y || height < widthOf(shell) / 4 ||
        (height < kTallerThanARoom && widthOf(shell) < 10 * widthOf(level)))
        return;
    for (const uint32_t i : backdrops) scene.instances[i].casts = scene.instances[i].receives = false;
    assume(scene, backdrops, "taken for a backdrop, which casts no shadow and gets no lightmap");
}

// How far a ray from the lamp goes to meet the face. Infinite if it misses.
float distanceAlong(vec3 direction, const NearTriangle& face) {
    const auto [a, b, c] = face.corners;
    const vec3 volumes = direction * mat3(glm::cross(a, b), glm::cross(b, c), glm::cross(c, a));
    const bool within = largest(volumes) <= 0 || largest(-volumes) <= 0;
    return within ? glm::dot(a, face.normal) / glm::dot(direction, face.normal) : kInfinity;
}

struct Fitting {
    std::set<uint32_t> instances;
    float radius = 0;  // Just beyond its furthest face.
};

// Where a ray from a lamp meets a face that points away from the lamp, or glows. A cupboard's inside does neither.
struct Exit {
    float distance;
    uint32_t instance;
    bool isFirstHit;
};

constexpr uint32_t kFittingRays = 128;

// For each k, the k-th exit of every ray that has one. Empty if the lamp is not shut in.
std::vector<std::vector<Exit>> findLayers(const Scene& scene, std::span<const NearTriangle> near, float reach) {
    constexpr uint32_t kMaxEscapes = 6;
    std::vector<std::vector<Exit>> layers;
    for (uint32_t ray = 0, escapes = 0; ray < kFittingRays; ++ray) {
        const vec3 direction = kernel::sampleCone({0, 1, 0}, 2, kernel::sample2D(kernel::makeSampler(0, ray), 0));
        std::map<float, const NearTriangle*> hits;
        for (const NearTriangle& face : near) {
            const float distance = distanceAlong(direction, face);
            if (distance >= 0 && distance <= reach) hits.emplace(distance, &face);
        }
        if (hits.empty() && ++escapes > kMaxEscapes) return {};
        size_t layer = 0;
        for (const auto& [distance, face] : hits) {
            if (glm::dot(face->normal, direction) < 0 && !scene.instances[face->instance].glows()) continue;
            if (layer == layers.size()) layers.emplace_back();
            layers[layer++].push_back({distance, face->instance, distance == hits.begin()->first});
        }
    }
    return layers;
}

// The shell that the lamp is in, and each further one that goes all round it. The far side of a wall does not.
Fitting findFitting(const Scene& scene, std::span<const NearTriangle> near, float reach) {
    constexpr size_t kAllRound = 109;
    constexpr float kCornerToMiddle = 1.8f;
    Fitting fitting;
    float furthest = 0, nearestOther = kInfinity;
    for (std::vector<Exit>& layer : findLayers(scene, near, reach)) {
        std::ranges::sort(layer, {}, &Exit::distance);
        const bool holdsLamp = 3 * size_t(std::ranges::count_if(layer, &Exit::isFirstHit)) >= kFittingRays;
        const float limit = layer.size() >= kAllRound ? kCornerToMiddle * layer[layer.size() / 2].distance : 0;
        for (const Exit& exit : layer) {
            if ((holdsLamp && exit.isFirstHit) || exit.distance < limit) {
                fitting.instances.insert(exit.instance);
                furthest = std::max(furthest, exit.distance);
            } else {
                nearestOther = std::min(nearestOther, exit.distance);
            }
        }
    }
    fitting.radius = std::clamp(0.95f * nearestOther, 1.02f * furthest, 1.1f * furthest);
    return fitting;
}

// A mesh that is nothing but fittings stops casting. Where it is more, the lamp grows to the size of its fitting.
void openFittings(Scene& scene, const IsTagged& isTagged, float metre) {
    constexpr float kLargestFitting = 0.3f;
    const float reach = kLargestFitting * metre;
    std::vector<Light*> lamps;
    std::vector<dvec4> balls;
    for (Light& light : scene.lights) {
        if (light.type == LightType::Sun || light.hasArea()) continue;
        lamps.push_back(&light);
        balls.emplace_back(light.position, reach);
    }
    std::vector<std::vector<NearTriangle>> near(lamps.size());
    std::map<uint32_t, std::set<uint32_t>> smallTriangles;
    forEachTriangleNear(scene, balls, blocksLight, [&](const NearTriangle& face) {
        near[face.ball].push_back(face);
        if (std::ranges::all_of(face.corners, [&](vec3 corner) { return glm::length(corner) < 2 * reach; }))
            smallTriangles[face.instance].insert(face.triangle);
    });
    const auto isAllFitting = [&](uint32_t i) {
        return smallTriangles[i].size() == scene.instances[i].mesh->triangleCount();
    };
    std::set<uint32_t> opened;
    for (size_t l = 0; l < lamps.size(); ++l) {
        const Fitting fitting = findFitting(scene, near[l], reach);
        if (fitting.radius <= 1.1f * lamps[l]->radius ||
            std::ranges::any_of(fitting.instances, [&](uint32_t i) { return isTagged(scene.instances[i]); }))
            continue;
        opened.insert(fitting.instances.begin(), fitting.instances.end());
        if (!std::ranges::all_of(fitting.instances, isAllFitting)) {
            lamps[l]->radius = fitting.radius;
            continue;
        }
        for (const uint32_t i : fitting.instances) {
            Instance& instance = scene.instances[i];
            instance.casts = false;
            if (!instance.glows() || !instance.material->doubleSided) continue;
            // Its inside would now shine out too.
            Material outside = *instance.material;
            outside.doubleSided = false;
            instance.material = std::make_shared<const Material>(std::move(outside));
        }
    }
    assume(scene, opened, "taken for a light fitting, which the lamp inside shines through");
}

constexpr uint32_t kDecalSamples = 16;

// Points spread over the instance, each with the gap within which it lies on another surface, and its normal. None for
// a cutout that is far from flat, such as foliage.
std::vector<std::pair<dvec4, vec3>> decalSamples(const Instance& instance, float metre) {
    constexpr double kLargestGap = 0.012, kGapPerLength = 0.02;
    const dvec3 origin = instance.worldFromMesh[3];
    const Placement placement(instance.worldFromMesh, origin);
    std::vector<double> areaCdf;
    double area = 0;
    dvec3 facing(0);
    for (size_t t = 0; t < instance.mesh->triangleCount(); ++t) {
        const dvec3 own = areaVector(placement.triangle(*instance.mesh, t));
        facing += own;
        areaCdf.push_back(area += glm::length(own));
    }
    std::vector<std::pair<dvec4, vec3>> samples;
    if (!(area > 0) || (instance.material->alphaMode == AlphaMode::Mask && 2 * glm::length(facing) < area))
        return samples;
    for (uint32_t i = 0; i < kDecalSamples; ++i) {
        const auto slot = std::upper_bound(areaCdf.begin(), areaCdf.end() - 1, (i + 0.5) / kDecalSamples * area);
        const Triangle3 corners = placement.triangle(*instance.mesh, size_t(slot - areaCdf.begin()));
        const vec3 weights(0, kernel::sampleTriangle(kernel::sample2D(kernel::makeSampler(0, i), 0)));
        const double gap = std::min(kLargestGap * metre, kGapPerLength * std::sqrt(area));
        samples.emplace_back(dvec4(origin + dvec3(interpolate(corners, weights)), gap),
                             unitOr(areaVector(corners), vec3(0)));
    }
    return samples;
}

// Blended or cut-out meshes that lie flat on an opaque surface. They darken it when drawn, so must not shade it too.
void findDecals(Scene& scene, const IsTagged& isTagged, float metre) {
    constexpr float kCosParallel = 0.95f;
    std::vector<dvec4> balls;
    std::vector<std::pair<uint32_t, vec3>> owners;
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
        const Instance& instance = scene.instances[i];
        if (!instance.still || !instance.casts || !instance.material ||
            instance.material->alphaMode == AlphaMode::Opaque || isTagged(instance))
            continue;
        for (const auto& [ball, normal] : decalSamples(instance, metre)) {
            balls.push_back(ball);
            owners.emplace_back(i, normal);
        }
    }
    std::vector<bool> rests(balls.size());
    forEachTriangleNear(scene, balls, blocksLight, [&](const NearTriangle& face) {
        if (std::abs(glm::dot(face.normal, owners[face.ball].second)) > kCosParallel &&
            glm::length(interpolate(face.corners, nearestWeights(face.corners, vec3(0)))) <= balls[face.ball].w)
            rests[face.ball] = true;
    });
    std::map<uint32_t, uint32_t> resting;
    for (size_t b = 0; b < balls.size(); ++b) resting[owners[b].first] += rests[b];
    std::set<uint32_t> decals;
    for (const auto& [instance, count] : resting) {
        if (4 * count >= 3 * kDecalSamples) decals.insert(instance);
    }
    for (const uint32_t i : decals) scene.instances[i].casts = false;
    assume(scene, decals, "taken for a decal, which does not shade what it lies on");
}

}  // namespace

void applyConventions(Scene& scene, const IsTagged& isTagged) {
    findBackdrops(scene, isTagged);
    const float metre = nominalMetre(scene);
    openFittings(scene, isTagged, metre);
    findDecals(scene, isTagged, metre);
}

}  // namespace kiln
