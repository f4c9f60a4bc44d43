#include "kiln/texels/relocation.hpp"

#include <algorithm>

#include "kiln/atlas/open_space.hpp"
#include "kiln/kernel/lights.h"

namespace kiln {
namespace {

constexpr float kClearanceTexels = 0.1f;  // Left between a texel that is moved and the wall that it came out of.
constexpr float kCrackTexels = 0.03f;     // Spokes run this high, so as not to slip under a wall that stops just short.
constexpr float kMaxBulgeTexels = 1;
constexpr float kMinRadius = 5e-4f;  // A footprint never shrinks to nothing: its axes also give the grid's directions.

// Spokes are rays to the eight neighbours' centres, which is as far as a bilinear read reaches. Axes come first.
constexpr std::array<ivec2, 8> kSpokes{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}}};

struct Surroundings {
    std::optional<RayHit> overhead;
    NearFaces::Hits spokes;  // They may go further than the neighbours, to the edge of the footprint.
};

vec3 spokeOf(const GatherPoint& point, size_t spoke) {
    return 2.0f * (point.halfU * float(kSpokes[spoke].x) + point.halfV * float(kSpokes[spoke].y));
}

// The hit, if it lies before the neighbour's centre.
const RayHit* hitBeforeNeighbour(const GatherPoint& point, const Surroundings& around, size_t spoke) {
    const std::optional<RayHit>& hit = around.spokes[spoke];
    return hit && hit->distance <= glm::length(spokeOf(point, spoke)) ? &*hit : nullptr;
}

vec3 originOf(const GatherPoint& point) { return point.position + point.faceNormal * point.rayOffset; }

// The radius within which geometry matters: it covers the spokes, and the room needed to raise the texel by `rise`.
float reachOf(const GatherPoint& point, float cover, float rise, float spokeScale) {
    return 2 * point.rayOffset + cover / 4 +
           std::max({spokeScale * glm::length(spokeOf(point, 4)), spokeScale * glm::length(spokeOf(point, 6)), cover,
                     2 * rise});
}

// Collects from below the rays' origin, to allow for rounding.
void collectNearFaces(const GatherPoint& point, float reach, NearFaces& near) {
    near.moveTo(point.position + point.faceNormal * (point.rayOffset / 2), point.faceNormal, reach);
}

NearFaces::Hits traceSpokes(const GatherPoint& point, const TexelInfo& info, const NearFaces& near, float scale) {
    if (near.empty()) return {};
    std::array<vec3, kSpokes.size()> segments{};
    for (size_t s = 0; s < segments.size(); ++s) segments[s] = scale * spokeOf(point, s);
    return near.trace(originOf(point) + point.faceNormal * (kCrackTexels * info.metres), segments);
}

// Nobody looks from behind a single-sided wall, so a texel there belongs in front of it. Behind a double-sided wall,
// the texel is moved only if it is inside a solid.
enum class Enclosure { None, MaybeBuried, BehindAWall };

Enclosure enclosureOf(const GatherPoint& point, const Surroundings& around, bool seesABack) {
    for (size_t s = 0; s < kSpokes.size(); ++s) {
        const RayHit* hit = hitBeforeNeighbour(point, around, s);
        if (hit && hit->backFace && !hit->doubleSided) return Enclosure::BehindAWall;
        seesABack |= hit && hit->backFace;
    }
    return seesABack ? Enclosure::MaybeBuried : Enclosure::None;
}

// Moves the point to just beyond the nearest back face. Returns false if there is none that it may cross.
bool moveOut(GatherPoint& point, const TexelInfo& info, const Surroundings& around, const MayMove& mayMove,
             const GeometryIndex& geometry) {
    std::optional<size_t> nearest;
    float shortest = kInfinity;
    for (size_t s = 0; s < kSpokes.size(); ++s) {
        const RayHit* hit = hitBeforeNeighbour(point, around, s);
        if (!hit || !hit->backFace || hit->distance >= shortest || !mayMove(kSpokes[s])) continue;
        nearest = s;
        shortest = hit->distance;
    }
    if (!nearest) return false;
    const vec3 direction = glm::normalize(spokeOf(point, *nearest));
    point.position += direction * (shortest + 4 * point.rayOffset);
    const std::optional<RayHit> next = geometry.closest(originOf(point), direction, 2 * kClearanceTexels * info.metres);
    point.position += direction * (next ? next->distance / 2 : kClearanceTexels * info.metres);
    return true;
}

// At the very foot of a wall, a texel would see through any crack under it. Returns whether it has moved.
bool stepBackFromWalls(GatherPoint& point, const TexelInfo& info, const Surroundings& around, const MayMove& mayMove) {
    const vec3 before = point.position;
    for (size_t s = 0; s < 4; ++s) {
        const float gap = around.spokes[s] ? around.spokes[s]->distance : kInfinity;
        const float room = around.spokes[s ^ 1] ? around.spokes[s ^ 1]->distance / 2 : kInfinity;
        const float step = std::min(kClearanceTexels * info.metres / 2 - gap, room);
        if (step > kCrackTexels * info.metres / 2 && mayMove(kSpokes[s ^ 1]))
            point.position -= step * glm::normalize(spokeOf(point, s));
    }
    return point.position != before;
}

// A line or a rug that floats over a floor casts a contact shadow about this many times as wide as the gap. A texel
// that is far wider than that would smear it, so steps out of it. Returns whether it has moved.
bool stepBackFromCover(GatherPoint& point, const TexelInfo& info, const Surroundings& around, vec3 towardsCover,
                       float cover, const NearFaces& near, const MayMove& mayMove) {
    constexpr float kShadowPerGap = 3, kMaxStepTexels = 0.6f;
    const float gap = glm::dot(towardsCover, point.faceNormal);
    const vec3 along = towardsCover - gap * point.faceNormal;
    const float step = std::min(kShadowPerGap * gap - glm::length(along), kMaxStepTexels * info.metres);
    if (step <= 0 || gap > 0.2f * info.metres) return false;
    // Right under the edge, `along` has no direction, so each step is tried.
    const auto stepAlong = [&](size_t s) { return step * unitOr(spokeOf(point, s), vec3(0)); };
    const auto roomAfter = [&](size_t s) {
        const std::optional<vec3> way = near.towardsCover(originOf(point) + stepAlong(s), point.faceNormal, cover);
        return way ? glm::length(*way) : kInfinity;
    };
    const size_t spoke = std::ranges::max(std::array<size_t, 4>{0, 1, 2, 3}, {}, roomAfter);
    if (around.spokes[spoke] || !mayMove(kSpokes[spoke]) || !(roomAfter(spoke) > glm::length(towardsCover)))
        return false;
    point.position += stepAlong(spoke);
    return true;
}

// The footprint's radius along each axis, in texels. It stays centred, so each axis shrinks to its nearer hit, and both
// to the nearest diagonal hit.
vec2 clipFootprint(const GatherPoint& point, TexelInfo& info, const Surroundings& around, float radius) {
    constexpr float kMargin = 0.9f;
    std::array<float, 8> radii{};
    for (size_t s = 0; s < kSpokes.size(); ++s) {
        const std::optional<RayHit>& hit = around.spokes[s];
        const float free = hit ? kMargin * hit->distance / glm::length(spokeOf(point, s)) : kInfinity;
        radii[s] = std::clamp(free, kMinRadius, std::max(radius, kMinRadius));
        info.nearWall |= hitBeforeNeighbour(point, around, s) != nullptr;
        info.cutByGeometry |= free < 0.5f;
    }
    const float diagonal = *std::min_element(radii.begin() + 4, radii.end());
    return {std::min({radii[0], radii[1], diagonal}), std::min({radii[2], radii[3], diagonal})};
}

// Rays along the surface miss the edge of a rug or a panel that floats just above it, so these come from above.
bool reachesUnderACover(const GatherPoint& point, float cover, const NearFaces& near, vec2 radius) {
    const vec3 rise = point.faceNormal * cover;
    std::array<vec3, kSpokes.size()> segments{};
    for (size_t s = 0; s < segments.size(); ++s) {
        const vec2 to = 2.0f * radius * vec2(kSpokes[s]);
        segments[s] = 0.999f * (point.halfU * to.x + point.halfV * to.y - rise);
    }
    return std::ranges::any_of(near.trace(originOf(point) + rise, segments),
                               [](const auto& hit) { return hit.has_value(); });
}

}  // namespace

// A texel that can see the previous one is in the same space, so its ray need go no further than `reach`.
std::optional<RayHit> TexelRelocator::traceOverhead(const GatherPoint& point, float reach, bool mayReuse) {
    constexpr float kCosAlike = 0.9f;
    const std::optional<GatherPoint> last = std::exchange(last_, point);
    if (mayReuse && last && glm::distance(last->position, point.position) < reach - 2 * point.rayOffset &&
        glm::dot(last->faceNormal, point.faceNormal) > kCosAlike) {
        if (near_.empty()) return std::nullopt;
        const NearFaces::Hits hits =
            near_.trace(originOf(point), std::array{point.faceNormal * reach, originOf(*last) - originOf(point)});
        if (!hits[0] && !hits[1]) return std::nullopt;
    }
    const std::optional<RayHit> hit = near_.geometry().closest(originOf(point), point.faceNormal, kernel::kFar);
    space_ = {hit && (hit->backFace || hit->backToBack)};
    return hit;
}

// One random test may be wrong, so its answer is reused only once two in a row agree.
bool TexelRelocator::isInside(const GatherPoint& point, const TexelInfo& info, const std::optional<RayHit>& overhead) {
    constexpr float kRiseTexels = 0.3f, kFurthestTexels = 16;
    const GeometryIndex& geometry = near_.geometry();
    const vec3 above = originOf(point) + point.faceNormal * std::min(kRiseTexels * info.metres,
                                                                     overhead ? overhead->distance / 2 : kInfinity);
    const auto isInSight = [&](const Verdict& verdict) {
        const float distance = glm::distance(verdict.position, above);
        return verdict.insideInARow != 0 && distance > 0 && distance < kFurthestTexels * info.metres &&
               !geometry.blocked(above, (verdict.position - above) / distance, distance);
    };
    int& streak = space_.insideInARow;
    const auto same = streak == 0 ? std::ranges::find_if(verdicts_, isInSight) : verdicts_.end();
    if (same != verdicts_.end()) streak = same->insideInARow;
    // A space may be shut in at one place and open at another, as under a canopy or above a counter.
    if (streak > 0) {
        const vec3 direction =
            kernel::sampleCosine(point.faceNormal, kernel::sample2D(kernel::makeSampler(point.key, 0), 2));
        const std::optional<RayHit> hit = geometry.closest(originOf(point), direction, kernel::kFar);
        if (!hit || (hit->doubleSided && hit->distance > geometry.scene().metre)) streak = 0;
    }
    if (std::abs(streak) >= 2) return streak > 0;
    streak = isBuried(geometry, originOf(point), point.faceNormal, point.key) ? std::max(streak, 0) + 1
                                                                              : std::min(streak, 0) - 1;
    std::shift_right(verdicts_.begin(), same == verdicts_.end() ? same : same + 1, 1);
    verdicts_[0] = {above, streak};
    return streak > 0;
}

size_t TexelRelocator::expect(std::span<const GatherPoint> points, std::span<const TexelInfo> info,
                              float maxRadiusTexels) {
    constexpr float kMaxWidthInReaches = 7, kRoomToMove = 1.1f;
    Bounds<vec3> all;
    size_t count = 0;
    for (; count < points.size(); ++count) {
        const float reach =
            kRoomToMove * reachOf(points[count], coverHeight(near_.geometry(), info[count].metres), 0, maxRadiusTexels);
        Bounds<vec3> grown = all;
        grown.add(boxAround(points[count].position, reach));
        if (count > 0 && largest(grown.size()) > kMaxWidthInReaches * reach) break;
        all = grown;
    }
    if (count > 2) near_.expect(all);
    return count;
}

bool TexelRelocator::relocate(GatherPoint& point, TexelInfo& info, float bulgeMetres, float radiusTexels,
                              const MayMove& mayMove) {
    const float spokeScale = std::max(radiusTexels, 1.0f);
    const float cover = coverHeight(near_.geometry(), info.metres);
    float rise = std::min(bulgeMetres, kMaxBulgeTexels * info.metres);
    const float reach = reachOf(point, cover, rise, spokeScale);
    const auto survey = [&](bool mayReuse) {
        collectNearFaces(point, reach, near_);
        return Surroundings{traceOverhead(point, reach, mayReuse), traceSpokes(point, info, near_, spokeScale)};
    };
    Surroundings around = survey(true);
    const auto isCovered = [&] { return around.overhead && around.overhead->distance < cover; };
    // With no way out, it need not be judged.
    if (isCovered() && enclosureOf(point, around, false) == Enclosure::None) return false;
    const Enclosure enclosure = enclosureOf(point, around, space_.backOverhead);
    if (enclosure == Enclosure::BehindAWall ||
        (enclosure == Enclosure::MaybeBuried && isInside(point, info, around.overhead))) {
        if (moveOut(point, info, around, mayMove, near_.geometry())) {
            around = survey(false);
            info.displaced = info.nearWall = info.cutByGeometry = true;
        } else if (enclosure == Enclosure::MaybeBuried) {
            return false;
        }
        if (isInside(point, info, around.overhead)) return false;
    }
    if (isCovered()) return false;

    if (stepBackFromWalls(point, info, around, mayMove)) around = survey(true);
    const auto findCover = [&] { return near_.towardsCover(originOf(point), point.faceNormal, cover); };
    std::optional<vec3> towardsCover = findCover();
    if (towardsCover && stepBackFromCover(point, info, around, *towardsCover, cover, near_, mayMove)) {
        around = survey(true);
        towardsCover = findCover();
    }
    if (around.overhead) rise = std::min(rise, around.overhead->distance / 2);
    if (rise > 0.01f * info.metres && !isTwoSided(point)) {
        point.position += point.faceNormal * rise;
        collectNearFaces(point, reach, near_);
        around.spokes = traceSpokes(point, info, near_, spokeScale);
    }
    vec2 radius = near_.empty() ? vec2(radiusTexels) : clipFootprint(point, info, around, radiusTexels);
    if (towardsCover) {
        const float clear = glm::length(*towardsCover) - glm::dot(*towardsCover, point.faceNormal);
        radius = glm::min(radius, std::max(0.7f * clear / info.metres, kMinRadius));
    }
    if (!near_.empty() && reachesUnderACover(point, cover, near_, radius)) {
        radius = glm::min(radius, 0.5f);
        if (reachesUnderACover(point, cover, near_, radius)) {
            radius *= kMinRadius;
            info.cutByGeometry = true;
        }
    }
    point.halfU *= 2 * radius.x;
    point.halfV *= 2 * radius.y;
    return true;
}

}  // namespace kiln
