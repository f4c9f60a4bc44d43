#include "kiln/bake/validity.hpp"

#include "kiln/atlas/visibility.hpp"
#include "kiln/kernel/lights.h"

namespace kiln {
namespace {

constexpr float kCoveredTexels = 0.2f;    // Under a rug or a panel this near, a texel would only darken what shows.
constexpr float kClearanceTexels = 0.1f;  // Left between a texel that is moved and the wall that it came out of.
constexpr float kMaxBulgeTexels = 1;
constexpr float kLeastShare = 1e-3f;  // A footprint never shrinks to nothing: its axes also give the grid's directions.

// To the centres of the eight neighbours, which is as far as a bilinear read reaches. Axes come first.
constexpr std::array<ivec2, 8> kSpokes{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}}};

struct Surroundings {
    std::optional<RayHit> overhead;
    std::array<std::optional<RayHit>, 8> spokes;
};

vec3 spokeOf(const GatherPoint& point, size_t spoke) {
    return 2.0f * (point.halfU * float(kSpokes[spoke].x) + point.halfV * float(kSpokes[spoke].y));
}

vec3 originOf(const GatherPoint& point) { return point.position + point.faceNormal * point.lift; }

void lookRound(const GatherPoint& point, const RayQuery& rays, Surroundings& around) {
    for (size_t s = 0; s < kSpokes.size(); ++s) {
        const vec3 spoke = spokeOf(point, s);
        const float length = glm::length(spoke);
        around.spokes[s] = length > 0 ? rays.closest(originOf(point), spoke / length, length) : std::nullopt;
    }
}

Surroundings survey(const GatherPoint& point, const RayQuery& rays) {
    Surroundings around{rays.closest(originOf(point), point.faceNormal, kernel::kFar)};
    lookRound(point, rays, around);
    return around;
}

bool isCovered(const Surroundings& around, const TexelFacts& facts) {
    return around.overhead && around.overhead->distance < kCoveredTexels * facts.metres;
}

// Nobody looks from behind a single-sided wall, so a texel there belongs in front of it. Behind a double-sided one,
// only if that is an inside.
bool isBehindAWall(const GatherPoint& point, const Surroundings& around, const RayQuery& rays) {
    bool seesABack = around.overhead && (around.overhead->backFace || around.overhead->backToBack);
    for (const std::optional<RayHit>& hit : around.spokes) {
        if (hit && hit->backFace && !hit->doubleSided) return true;
        seesABack |= hit && hit->backFace;
    }
    return seesABack && isBuried(rays, originOf(point), point.faceNormal, point.key);
}

// Through the nearest back face, to just beyond it.
bool moveOut(GatherPoint& point, const TexelFacts& facts, const Surroundings& around, const MayMove& mayMove,
             const RayQuery& rays) {
    std::optional<size_t> nearest;
    float shortest = kInfinity;
    for (size_t s = 0; s < kSpokes.size(); ++s) {
        const std::optional<RayHit>& hit = around.spokes[s];
        if (!hit || !hit->backFace || hit->distance >= shortest || !mayMove(kSpokes[s])) continue;
        nearest = s;
        shortest = hit->distance;
    }
    if (!nearest) return false;
    const vec3 direction = glm::normalize(spokeOf(point, *nearest));
    point.position += direction * (shortest + 4 * point.lift);
    const std::optional<RayHit> next = rays.closest(originOf(point), direction, 2 * kClearanceTexels * facts.metres);
    point.position += direction * (next ? next->distance / 2 : kClearanceTexels * facts.metres);
    return true;
}

// The footprint stays centred, so each axis shrinks by its nearer end. Then its corners must clear what the diagonals
// met.
void clipFootprint(GatherPoint& point, TexelFacts& facts, const Surroundings& around) {
    constexpr float kMargin = 0.9f;
    std::array<float, 8> shares{};
    for (size_t s = 0; s < kSpokes.size(); ++s) {
        const std::optional<RayHit>& hit = around.spokes[s];
        shares[s] =
            hit ? std::clamp(2 * kMargin * hit->distance / glm::length(spokeOf(point, s)), kLeastShare, 1.0f) : 1;
        facts.nearWall |= hit.has_value();
        facts.crowded |= shares[s] < 1;
    }
    const float diagonal = *std::min_element(shares.begin() + 4, shares.end());
    point.halfU *= std::min({shares[0], shares[1], diagonal});
    point.halfV *= std::min({shares[2], shares[3], diagonal});
}

// The edge of a rug or a panel that floats just above the surface is missed by rays along it, but not by ones from
// above.
bool reachesUnderACover(const GatherPoint& point, const TexelFacts& facts, const RayQuery& rays) {
    const vec3 rise = point.faceNormal * (kCoveredTexels * facts.metres);
    return std::any_of(kSpokes.begin() + 4, kSpokes.end(), [&](ivec2 corner) {
        const vec3 way = point.halfU * float(corner.x) + point.halfV * float(corner.y) - rise;
        return rays.blocked(originOf(point) + rise, glm::normalize(way), 0.999f * glm::length(way));
    });
}

}  // namespace

bool settle(GatherPoint& point, TexelFacts& facts, float bulgeMetres, const MayMove& mayMove, const RayQuery& rays) {
    Surroundings around = survey(point, rays);
    if (isBehindAWall(point, around, rays)) {
        GatherPoint moved = point;
        if (!moveOut(moved, facts, around, mayMove, rays)) {
            if (isBuried(rays, originOf(point), point.faceNormal, point.key)) return false;
        } else {
            around = survey(point = moved, rays);
            facts.displaced = facts.nearWall = facts.crowded = true;
            if (isBuried(rays, originOf(point), point.faceNormal, point.key)) return false;
        }
    }
    if (isCovered(around, facts)) return false;

    const float rise = std::min(
        {bulgeMetres, kMaxBulgeTexels * facts.metres, around.overhead ? around.overhead->distance / 2 : kInfinity});
    if (rise > 0.01f * facts.metres && !(point.flags & kernel::kPointTwoSided)) {
        point.position += point.faceNormal * rise;
        lookRound(point, rays, around);
    }
    clipFootprint(point, facts, around);
    if (reachesUnderACover(point, facts, rays)) {
        point.halfU *= kLeastShare;
        point.halfV *= kLeastShare;
        facts.crowded = true;
    }
    return true;
}

}  // namespace kiln
