#include "kiln/atlas/open_space.hpp"

namespace kiln {
namespace {

using kernel::kFar;

constexpr uint32_t kQuickTestRays = 8;

// A walk's score falls by 1 for each front face, and changes by these for other hits, until it passes a limit.
constexpr float kSolidBackScore = 3;    // Breaks even where one hit in 4 is a back face.
constexpr float kCavityBackScore = 11;  // Breaks even at one in 12.
constexpr float kSkyScore = -300;       // Not decisive in a long walk, which finds a cavity's cracks.

// A double-sided face may be meant to be seen from behind, so its backs break even only at five hits in eight.
constexpr float kDoubleSidedBackScore = 0.6f;

vec3 randomDirection(vec3 normal, uint32_t key, uint32_t ray, uint32_t step) {
    return kernel::sampleCosine(normal, kernel::sample2D(kernel::makeSampler(key, ray), step));
}

// A diffuse random walk that scores the sides it hits. It restarts on reaching the sky, and also at intervals:
// otherwise one slip through a gap into a cavity would make the whole room count as a cavity.
bool walkFindsBacks(const GeometryIndex& geometry, vec3 start, vec3 startNormal, uint32_t key, float backScore,
                    float limit) {
    constexpr uint32_t kMaxWalkLength = 192;
    vec3 from = start, normal = startNormal;
    float score = 0;
    for (uint32_t step = 1, walkLength = 0; float(step) < 6 * limit && std::abs(score) < limit; ++step) {
        const vec3 direction = randomDirection(normal, key, 0, step);
        const std::optional<RayHit> hit = geometry.closest(from, direction, kFar);
        if (!hit) score += kSkyScore;
        if (hit && !hit->backToBack)
            score += !hit->backFace ? -1 : hit->doubleSided ? kDoubleSidedBackScore : backScore;
        if (hit && ++walkLength < kMaxWalkLength) {
            from += direction * (0.98f * hit->distance);
            normal = hit->backFace ? -hit->normal : hit->normal;
        } else {
            std::tie(from, normal, walkLength) = std::tuple(start, startNormal, 0);
        }
    }
    return score > 0;
}

// Catches a low solid that stands on a floor, inside which a walk would hit as many front faces as back faces.
bool seesOnlyBacks(const GeometryIndex& geometry, vec3 from, vec3 normal, uint32_t key) {
    for (uint32_t ray = 0; ray < kQuickTestRays; ++ray) {
        const std::optional<RayHit> hit = geometry.closest(from, randomDirection(normal, key, ray, 0), kFar);
        if (!hit || !hit->backFace) return false;
    }
    return true;
}

// Tries one of those in front, picked by weighted reservoir sampling to favour the near ones.
bool seesABeacon(const GeometryIndex& geometry, vec3 from, vec3 normal, float u) {
    vec4 chosen(0);
    float total = 0;
    for (const vec4 beacon : geometry.scene().beacons) {
        const vec3 way = vec3(beacon) - from;
        const float weight = 1 / glm::dot(way, way);
        if (!(glm::dot(way, normal) > 0 && weight > 0 && weight < kInfinity)) continue;
        if (kernel::choose(u, weight / (total += weight))) chosen = vec4(way, beacon.w);
    }
    const float distance = glm::length(vec3(chosen));
    return distance > chosen.w && !geometry.blocked(from, vec3(chosen) / distance, distance - chosen.w);
}

bool isLitByAnEmitter(const GeometryIndex& geometry, vec3 from, vec3 normal, kernel::Sampler rng) {
    const kernel::Tables& tables = geometry.scene().tables;
    if (tables.constants.emitterCount == 0) return false;
    const kernel::ShadowRay shadow =
        kernel::sampleLight(tables, kernel::kLightSetTree, {from, normal, normal}, kernel::sample2D(rng, 1));
    if (largest(shadow.lux) <= 0) return false;
    // A double-sided solid that glows lights its own inside.
    const std::optional<RayHit> hit = geometry.closest(from, shadow.ray.direction, 1.01f * shadow.ray.end);
    return !hit || (hit->distance >= shadow.ray.end && !hit->backFace);
}

// A walk that looks for lamps as it goes, and for an opening. It goes on for as long as its steps are as long as a
// room's, and the backs that it meets are double-sided. Behind single-sided walls it has `stepsBehindWalls` at most.
bool findsSignsOfUse(const GeometryIndex& geometry, vec3 from, vec3 normal, uint32_t key, Space space,
                     uint32_t stepsBehindWalls) {
    constexpr uint32_t kFirstSteps = 6, kStepsInACavity = 16, kStepsPerLongStep = 6, kMaxSteps = 1024,
                       kStepsBetweenLooks = 8;
    const kernel::Tables& tables = geometry.scene().tables;
    const uint32_t leastSteps = space == Space::Cavity ? kStepsInACavity : kFirstSteps;
    uint32_t longSteps = 0, singleBacks = 0, doubleBacks = 0;
    for (uint32_t step = 0;; ++step) {
        const bool behindWalls = 8 * singleBacks >= doubleBacks, roomy = longSteps >= 2;
        const uint32_t limit =
            std::min(kFirstSteps + kStepsPerLongStep * longSteps, behindWalls ? stepsBehindWalls : kMaxSteps);
        if (step >= std::max(leastSteps, limit)) return false;
        const kernel::Sampler rng = kernel::makeSampler(~key, step);
        if ((step < leastSteps || step % kStepsBetweenLooks == 0) &&
            (seesABeacon(geometry, from, normal, kernel::sample1D(rng, 0)) ||
             ((roomy || space == Space::Cavity) && isLitByAnEmitter(geometry, from, normal, rng))))
            return true;
        const vec3 direction = randomDirection(normal, ~key, 0, step + 3);
        const std::optional<RayHit> hit = geometry.closest(from, direction, kFar);
        if (!hit) return stepsBehindWalls > 0 || (roomy && !behindWalls);
        // Light comes through a curtain or a lampshade.
        if (tables.materials[tables.triangles[hit->triangle].material].flags & kernel::kMaterialTransmissive)
            return true;
        longSteps += hit->distance > geometry.scene().metre;
        (hit->doubleSided ? doubleBacks : singleBacks) += hit->backFace && !hit->backToBack;
        from += direction * (0.98f * hit->distance);
        normal = hit->backFace ? -hit->normal : hit->normal;
    }
}

}  // namespace

Space classifySpace(const GeometryIndex& geometry, vec3 from, vec3 normal, uint32_t key, float rayBudget) {
    if (seesOnlyBacks(geometry, from, normal, key)) return Space::Solid;
    return walkFindsBacks(geometry, from, normal, key, kCavityBackScore, rayBudget) ? Space::Cavity : Space::Open;
}

// A surface is tested at many points, and one of them would find any crack. So only rooms are searched for openings.
bool showsSignsOfUse(const GeometryIndex& geometry, vec3 from, vec3 normal, uint32_t key, Space space) {
    return findsSignsOfUse(geometry, from, normal, key, space, 0);
}

bool isBuried(const GeometryIndex& geometry, vec3 from, vec3 normal, uint32_t key) {
    constexpr float kLimit = 16;
    constexpr uint32_t kStepsFromUnderACanopy = 48;
    return (seesOnlyBacks(geometry, from, normal, key) ||
            walkFindsBacks(geometry, from, normal, key, kSolidBackScore, kLimit)) &&
           !findsSignsOfUse(geometry, from, normal, key, Space::Solid, kStepsFromUnderACanopy);
}

float lengthAtEyeLevel(const GeometryIndex& geometry, vec3 from, vec3 direction, float distance, float u) {
    constexpr float kLowestEye = 0.6f, kHighestEye = 2.4f, kFurthest = 24, kCosLevel = 0.9f;
    const float metre = geometry.scene().metre, length = std::min(distance, kFurthest * metre);
    // Near points are favoured, since they are where most of it is.
    const std::optional<RayHit> floor =
        geometry.closest(from + direction * (u * u * length), {0, -1, 0}, kHighestEye * metre);
    if (!floor || floor->distance < kLowestEye * metre ||
        (floor->doubleSided ? std::abs(floor->normal.y) : floor->normal.y) < kCosLevel)
        return 0;
    return u * length / ((kHighestEye - kLowestEye) * metre);
}

bool passesEyeLevel(const GeometryIndex& geometry, vec3 from, vec3 direction, float u) {
    const std::optional<RayHit> hit = geometry.closest(from, direction, kernel::kFar);
    return lengthAtEyeLevel(geometry, from, direction, hit ? hit->distance : kInfinity, u) > 0;
}

bool isCramped(const GeometryIndex& geometry, vec3 from, vec3 normal, uint32_t key, float reach) {
    uint32_t escaped = 0;
    for (uint32_t ray = 0; ray < kQuickTestRays && escaped < 2; ++ray)
        escaped += !geometry.blocked(from, randomDirection(normal, key, ray, 0), reach);
    return escaped < 2;
}

}  // namespace kiln
