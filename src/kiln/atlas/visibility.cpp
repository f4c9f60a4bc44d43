#include "kiln/atlas/visibility.hpp"

#include "kiln/kernel/lights.h"

namespace kiln {
namespace {

using kernel::kFar;

constexpr uint32_t kFirstLooks = 8;

// A walk takes 1 off its score for each front face, and adds these, until it passes a limit.
constexpr float kSolidBackScore = 3;    // Breaks even where one hit in 4 is a back,
constexpr float kCavityBackScore = 11;  // and one in 12.
constexpr float kSkyScore = -300;       // Not decisive in a long walk, which finds a cavity's cracks.

// A double-sided face may be meant to be seen from behind, so these must be five hits in eight.
constexpr float kDoubleSidedBackScore = 0.6f;

constexpr float kPressedTexels = 0.1f;
// A small thing turned inside out looks like a sealed room, but nobody could be in it.
constexpr float kSmallestRoomMetres = 0.3f, kSmallestRoomTexels = 10;

constexpr double kTexelsPerPoint = 4;
constexpr uint32_t kFewestPoints = 12;
constexpr float kLeastPatience = 48, kTrustedPatience = 256, kMostPatience = 4096;
constexpr size_t kMostWitnesses = 8;

// Bounces about the space and tallies the sides that it meets. It starts again after reaching the sky, and also every
// so often, or slipping through a gap into a cavity would condemn the room that it came from.
bool walkFindsBacks(const RayQuery& rays, vec3 start, vec3 startNormal, uint32_t key, float backScore, float limit) {
    constexpr uint32_t kLongestExcursion = 192;
    vec3 from = start, normal = startNormal;
    float score = 0;
    for (uint32_t step = 1, excursion = 0; float(step) < 6 * limit && std::abs(score) < limit; ++step) {
        const vec3 direction = kernel::sampleCosine(normal, kernel::random2(kernel::makeSampler(key, 0), step));
        const std::optional<RayHit> hit = rays.closest(from, direction, kFar);
        if (!hit) score += kSkyScore;
        if (hit && !hit->backToBack)
            score += !hit->backFace ? -1 : hit->doubleSided ? kDoubleSidedBackScore : backScore;
        if (hit && ++excursion < kLongestExcursion) {
            from += direction * (0.98f * hit->distance);
            normal = hit->backFace ? -hit->normal : hit->normal;
        } else {
            std::tie(from, normal, excursion) = std::tuple(start, startNormal, 0);
        }
    }
    return score > 0;
}

// Settles it for a low solid standing on a floor, inside which a walk meets as many fronts as backs.
bool seesOnlyBacks(const RayQuery& rays, vec3 from, vec3 normal, uint32_t key) {
    for (uint32_t look = 0; look < kFirstLooks; ++look) {
        const vec3 direction = kernel::sampleCosine(normal, kernel::random2(kernel::makeSampler(key, look), 0));
        const std::optional<RayHit> hit = rays.closest(from, direction, kFar);
        if (!hit || !hit->backFace) return false;
    }
    return true;
}

struct Spot {
    vec3 position, normal;
    float lift;
    uint32_t key;
    bool onBack;
};

// Whether nearly all that the spot faces is within `reach`.
bool isCramped(const RayQuery& rays, const Spot& spot, float reach) {
    uint32_t free = 0;
    for (uint32_t look = 0; look < kFirstLooks && free < 2; ++look) {
        const vec3 direction =
            kernel::sampleCosine(spot.normal, kernel::random2(kernel::makeSampler(spot.key, look), 0));
        free += !rays.blocked(spot.position + spot.normal * spot.lift, direction, reach);
    }
    return free < 2;
}

// Judges the points of one surface. Where a long walk has found a cavity it leaves a witness, and later points that
// can see one are in the same cavity.
class Inspector {
public:
    Inspector(const RayQuery& rays, float gap, float patience) : rays_(rays), gap_(gap), patience_(patience) {}

    bool isOpen(const Spot& spot) {
        const vec3 above = spot.position + spot.normal * spot.lift;
        const auto isInSight = [&](vec3 witness) {
            const float distance = glm::distance(above, witness);
            return glm::dot(witness - above, spot.normal) > 0 &&
                   !rays_.blocked(above, (witness - above) / distance, distance);
        };
        if (std::any_of(witnesses_.rbegin(), witnesses_.rend(), isInSight)) return false;
        if (isPressed(spot) || seesOnlyBacks(rays_, above, spot.normal, spot.key)) return false;
        if (!walkFindsBacks(rays_, above, spot.normal, spot.key, kCavityBackScore, patience_)) return true;
        const std::optional<RayHit> opposite = rays_.closest(above, spot.normal, kFar);
        if (patience_ < kTrustedPatience || !opposite) return false;
        if (witnesses_.size() == kMostWitnesses) witnesses_.erase(witnesses_.begin());
        witnesses_.push_back(above + spot.normal * (opposite->distance / 2));
        return false;
    }

private:
    bool isPressed(const Spot& spot) const {
        if (rays_.blocked(spot.position + spot.normal * spot.lift, spot.normal, gap_)) return true;
        if (spot.onBack) return false;
        // A face in the plane of an opposing one is a solid's foot if it is solid behind, and else one side of a sheet.
        const vec3 below = spot.position - spot.normal * spot.lift;
        const std::optional<RayHit> twin = rays_.closest(below, spot.normal, 2 * spot.lift);
        return twin && !twin->backFace && isBuried(rays_, below, -spot.normal, spot.key);
    }

    const RayQuery& rays_;
    float gap_, patience_;
    std::vector<vec3> witnesses_;
};

}  // namespace

bool isBuried(const RayQuery& rays, vec3 from, vec3 normal, uint32_t key) {
    constexpr float kLimit = 16;
    return seesOnlyBacks(rays, from, normal, key) || walkFindsBacks(rays, from, normal, key, kSolidBackScore, kLimit);
}

bool isOpenSpace(const RayQuery& rays, vec3 from, vec3 normal, uint32_t key, float patience) {
    return !seesOnlyBacks(rays, from, normal, key) &&
           !walkFindsBacks(rays, from, normal, key, kCavityBackScore, patience);
}

VisibleSide findVisibleSide(const RayQuery& rays, const Instance& instance, std::span<const uint32_t> triangles,
                            float texelMetres) {
    const Placement placement(instance.worldFromMesh, rays.origin());
    const Mesh& mesh = *instance.mesh;
    std::vector<double> areaUpTo;
    double area = 0;
    for (const uint32_t t : triangles) areaUpTo.push_back(area += glm::length(areaVector(placement.triangle(mesh, t))));
    if (!(area > 0)) return VisibleSide::None;

    const auto count = kFewestPoints + uint32_t(std::min(area / (kTexelsPerPoint * texelMetres * texelMetres), 1e6));
    const uint32_t key =
        kernel::combineKeys(kernel::combineKeys(instance.id.object, instance.id.part), triangles.front());
    const auto spotAt = [&](uint32_t i, bool onBack) {
        const kernel::Sampler numbers = kernel::makeSampler(key, i);
        const auto slot = std::upper_bound(areaUpTo.begin(), areaUpTo.end() - 1, kernel::random1(numbers, 0) * area);
        const uint32_t triangle = triangles[size_t(slot - areaUpTo.begin())];
        const Triangle3 corners = placement.triangle(mesh, triangle);
        const vec3 weights(0, kernel::sampleTriangle(kernel::random2(numbers, 1)));
        const vec3 face = placement.normalsAt(mesh, triangle, weights).face;
        return Spot{interpolate(corners, weights), onBack ? -face : face, liftOf(corners), kernel::combineKeys(key, i),
                    onBack};
    };
    const auto anySpot = [&](uint32_t spots, bool onBack, auto passes) {
        for (uint32_t i = 0; i < spots; ++i) {
            if (passes(spotAt(i, onBack))) return true;
        }
        return false;
    };
    // Any one point can decide, so the more there are, the surer each must be.
    Inspector inspector(rays, kPressedTexels * texelMetres,
                        std::clamp(4 * float(count), kLeastPatience, kMostPatience));
    const auto isOpen = [&](const Spot& spot) { return inspector.isOpen(spot); };
    const auto hasRoom = [&](const Spot& spot) {
        return !isCramped(rays, spot, std::min(kSmallestRoomMetres, kSmallestRoomTexels * texelMetres));
    };

    const bool hasBack = instance.material && instance.material->doubleSided;
    const bool insideOut =
        hasBack && !anySpot(kFewestPoints, false, hasRoom) &&
        anySpot(kFewestPoints, true, [&](const Spot& spot) { return hasRoom(spot) && isOpen(spot); });
    if (insideOut) return VisibleSide::Back;
    if (anySpot(count, false, isOpen)) return VisibleSide::Front;
    return hasBack && anySpot(count, true, isOpen) ? VisibleSide::Back : VisibleSide::None;
}

}  // namespace kiln
