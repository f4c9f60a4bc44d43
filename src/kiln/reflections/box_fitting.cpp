#include "kiln/reflections/box_fitting.hpp"

namespace kiln {
namespace {

constexpr float kOpenSideMetres = 1e4f;

struct Sight {
    vec3 direction;
    vec3 away = vec3(0);  // The face's normal, pointing away from the probe. Zero for the sky.
    float distance = kInfinity;
};

// The mean of the most common normal that is at right angles to `other`, which may be zero. Opposites count as one.
vec3 commonestAxis(std::span<const Sight> sights, vec3 other, vec3 fallback) {
    constexpr float kCosAlike = 0.995f, kCosSquare = 0.1f;
    constexpr size_t kTries = 24;
    vec3 best(0);
    for (size_t i = 0; i < kTries; ++i) {
        const vec3 tried = sights[i * sights.size() / kTries].away;
        if (std::abs(glm::dot(tried, other)) > kCosSquare) continue;
        vec3 sum(0);
        for (const Sight& sight : sights) {
            const float cosine = glm::dot(sight.away, tried);
            if (std::abs(cosine) > kCosAlike) sum += sight.away * cosine;
        }
        if (glm::dot(sum, sum) > glm::dot(best, best)) best = sum;
    }
    return unitOr(best - other * glm::dot(best, other), fallback);
}

// Furniture stands before a wall, and a door shows what is beyond, so the wall is a little past the median.
float distanceToSide(std::span<const Sight> sights, vec3 outwards, float open) {
    constexpr float kCosWithin = 0.6f, kCosFacing = 0.9f, kQuantile = 0.65f, kSkyFraction = 0.6f;
    std::vector<float> facing, any;
    size_t count = 0;
    for (const Sight& sight : sights) {
        const float cosine = glm::dot(sight.direction, outwards);
        if (cosine < kCosWithin) continue;
        const bool faces = glm::dot(sight.away, outwards) > kCosFacing;
        // The floor and the side walls say nothing of this side.
        if (!faces && sight.away != vec3(0) && glm::dot(sight.away, outwards) < 0.3f) continue;
        ++count;
        if (sight.away != vec3(0)) any.push_back(sight.distance * cosine);
        if (faces) facing.push_back(sight.distance * cosine);
    }
    if (float(any.size()) <= (1 - kSkyFraction) * float(count)) return open;
    std::vector<float>& distances = 3 * facing.size() >= any.size() ? facing : any;
    std::ranges::sort(distances);
    return distances[size_t(kQuantile * float(distances.size()))];
}

}  // namespace

float ProbeSpace::fitFor(vec3 point, float metre) const {
    const float outside = distanceToBox(point) / (0.5f * metre), away = glm::distance(point, position) / rangeMetres;
    return 1 / ((1 + outside * outside) * (1 + away * away));
}

ProbeSpace fitBox(const GeometryIndex& geometry, vec3 position, uint32_t rays) {
    const float metre = geometry.scene().metre;
    std::vector<Sight> sights(rays);
    std::vector<bool> seesBack(rays);
    for (uint32_t i = 0; i < rays; ++i) {
        const vec2 u((float(i) + 0.5f) / float(rays), glm::fract(0.618034f * float(i)));
        Sight& sight = sights[i] = {kernel::sampleCone({0, 1, 0}, 2, u)};
        const std::optional<RayHit> hit = geometry.closest(position, sight.direction, kernel::kFar);
        if (!hit) continue;
        sight = {sight.direction, hit->backFace ? hit->normal : -hit->normal, hit->distance};
        seesBack[i] = hit->backFace && !hit->doubleSided;
    }
    const vec3 first = commonestAxis(sights, vec3(0), {0, 1, 0});
    const vec3 second = commonestAxis(sights, first, kernel::fromLocalFrame(first, {1, 0, 0}));
    ProbeSpace space{position, mat3(first, second, glm::cross(first, second))};
    for (int axis = 0; axis < 3; ++axis) {
        space.box.low[axis] = -distanceToSide(sights, -space.axes[axis], kOpenSideMetres * metre);
        space.box.high[axis] = distanceToSide(sights, space.axes[axis], kOpenSideMetres * metre);
    }
    std::vector<float> distances;
    for (uint32_t i = 0; i < rays; ++i) {
        distances.push_back(sights[i].distance);
        space.clearFraction += seesBack[i] ? 0 : std::min(sights[i].distance / metre, 1.0f) / float(rays);
    }
    std::ranges::sort(distances);
    space.rangeMetres = std::clamp(1.5f * distances[rays * 2 / 3], 2 * metre, 100 * metre);
    return space;
}

vec3 middleOf(const ProbeSpace& space, float metre) {
    constexpr float kLongestRoom = 12;
    const glm::bvec3 closed = glm::lessThan(space.box.size(), vec3(kLongestRoom * metre));
    return space.position + space.axes * (space.box.centre() * vec3(closed));
}

}  // namespace kiln
