#include "kiln/reflections/box_fitting.hpp"

#include <glm/gtc/type_ptr.hpp>

namespace kiln {
namespace {

constexpr float kOpenSideMetres = 1e4f;

struct Sight {
    vec3 direction;
    vec3 away = vec3(0);  // The face's normal, pointing away from the probe. Zero for the sky.
    float distance = kInfinity;
};

// A Fibonacci lattice on the sphere.
vec3 spreadDirection(uint32_t i, uint32_t count) {
    return kernel::sampleCone({0, 1, 0}, 2, {(float(i) + 0.5f) / float(count), glm::fract(0.618034f * float(i))});
}

// The mean of the most common normal that is at right angles to `other`, which may be zero. Opposites count as one.
vec3 commonestAxis(std::span<const Sight> sights, vec3 other, vec3 fallback) {
    constexpr float kCosAlike = 0.995f, kCosSquare = 0.1f;
    constexpr size_t kTries = 24;
    vec3 best(0);
    for (size_t i = 0; i < kTries; ++i) {
        const vec3 tried = sights[startOfPart(i, kTries, sights.size())].away;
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

// The inverse distance of each of the box's sides: +x, +y and +z, and then their opposites. 0 is open.
using Sides = std::array<float, 6>;

// Parallax is wrong by the difference of the inverse distances, so each side in turn goes where the sum of those is
// least. To be too near costs more, since furniture stands before walls.
Sides fitSides(std::span<const Sight> sights, const mat3& axes) {
    constexpr int kRounds = 3;
    constexpr size_t kTries = 32;
    constexpr float kCostOfTooNear = 2, kCosWithin = 0.5f;
    struct Exit {
        float cosine, byOthers, wanted;
    };
    Sides sides{};
    std::vector<Exit> exits;
    std::vector<float> tries;
    for (int step = 0; step < 6 * kRounds; ++step) {
        const int side = step / 2 % 3 + 3 * (step % 2);
        sides[side] = 0;
        exits.clear();
        tries.clear();
        for (const Sight& sight : sights) {
            const vec3 local = sight.direction * axes;
            const float cosine = side < 3 ? local[side] : -local[side - 3];
            if (cosine <= 0) continue;
            const vec3 others = glm::max(local * glm::make_vec3(&sides[0]), -local * glm::make_vec3(&sides[3]));
            exits.push_back({cosine, largest(others), 1 / std::max(sight.distance, 1e-6f)});
            if (cosine > kCosWithin) tries.push_back(exits.back().wanted / cosine);
        }
        const auto costOf = [&](float tried) {
            float cost = 0;
            for (const auto& [cosine, byOthers, wanted] : exits) {
                const float excess = std::max(tried * cosine, byOthers) - wanted;
                cost += std::max(kCostOfTooNear * excess, -excess);
            }
            return cost;
        };
        std::ranges::sort(tries);
        float least = costOf(0);
        for (size_t i = 0; i < tries.size(); i += tries.size() / kTries + 1) {
            if (const float cost = costOf(tries[i]); cost < least)
                std::tie(least, sides[side]) = std::pair(cost, tries[i]);
        }
    }
    return sides;
}

}  // namespace

float ProbeSpace::fitFor(vec3 point, float skyThere, float metre) const {
    const float outside = distanceToBox(point) / (0.5f * metre), away = glm::distance(point, position) / rangeMetres;
    // An outdoor probe's box has no walls, so this is what keeps it out of the rooms that see it through a window.
    const float moreOpen = std::max(0.0f, std::log2((skyFraction + 0.1f) / (skyThere + 0.1f)));
    return 1 / ((1 + outside * outside) * (1 + away * away) * (1 + std::pow(moreOpen, 5.0f)));
}

float skyFractionAt(const GeometryIndex& geometry, vec3 point) {
    constexpr uint32_t kRays = 32;
    uint32_t open = 0;
    for (uint32_t i = 0; i < kRays; ++i) open += !geometry.blocked(point, spreadDirection(i, kRays), kernel::kFar);
    return float(open) / kRays;
}

ProbeSpace fitBox(const GeometryIndex& geometry, vec3 position, uint32_t rays) {
    const float metre = geometry.scene().metre;
    std::vector<Sight> sights(rays);
    std::vector<bool> seesBack(rays);
    for (uint32_t i = 0; i < rays; ++i) {
        Sight& sight = sights[i] = {spreadDirection(i, rays)};
        const std::optional<RayHit> hit = geometry.closest(position, sight.direction, kernel::kFar);
        if (!hit) continue;
        sight = {sight.direction, hit->backFace ? hit->normal : -hit->normal, hit->distance};
        seesBack[i] = hit->backFace && !hit->doubleSided;
    }
    const vec3 first = commonestAxis(sights, vec3(0), {0, 1, 0});
    const vec3 second = commonestAxis(sights, first, kernel::fromLocalFrame(first, {1, 0, 0}));
    ProbeSpace space{position, mat3(first, second, glm::cross(first, second))};
    const Sides sides = fitSides(sights, space.axes);
    const vec3 open(1 / (kOpenSideMetres * metre));
    space.box = {-1.0f / glm::max(glm::make_vec3(&sides[3]), open), 1.0f / glm::max(glm::make_vec3(&sides[0]), open)};
    for (uint32_t i = 0; i < rays; ++i)
        space.clearFraction += seesBack[i] ? 0 : std::min(sights[i].distance / metre, 1.0f) / float(rays);
    space.skyFraction = float(std::ranges::count(sights, kInfinity, &Sight::distance)) / float(rays);
    space.rangeMetres = std::clamp(-1.25f * largest(-space.box.size()), 2 * metre, 100 * metre);
    return space;
}

vec3 middleOf(const ProbeSpace& space, float metre) {
    constexpr float kLongestRoom = 12;
    const glm::bvec3 closed = glm::lessThan(space.box.size(), vec3(kLongestRoom * metre));
    return space.position + space.axes * (space.box.centre() * vec3(closed));
}

}  // namespace kiln
