#include "kiln/texels/near_faces.hpp"

#include "kiln/core/lanes.hpp"
#include "kiln/kernel/lights.h"

namespace kiln {
namespace {

constexpr size_t kFewFaces = 12, kMaxFaces = 64;
constexpr float kMaxWidening = 8;

// Four segments, one in each SIMD lane.
struct SegmentLanes {
    Lanes x{}, y{}, z{};

    Lanes along(vec3 v) const { return x * v.x + y * v.y + z * v.z; }
};

// Between faces in one plane a front side wins, as in kernel::isBetterHit.
void keepNearest(std::optional<RayHit>& best, const RayHit& hit, vec3 from) {
    const float tie = kernel::kRounding * (hit.distance + largest(glm::abs(from)));
    if (!best || hit.distance < best->distance - tie) {
        best = hit;
    } else if (hit.distance <= best->distance + tie) {
        if (std::pair(hit.backFace, hit.triangle) < std::pair(best->backFace, best->triangle)) best = hit;
    }
}

}  // namespace

bool NearFaces::listAround(vec3 centre, float reach) {
    listCentre_ = centre;
    listReach_ = geometry_.listFacesNear(centre, reach, kMaxFaces, faces_) ? reach : 0;
    candidates_.clear();
    for (const SolidFace& face : faces_) {
        Candidate& candidate = candidates_.emplace_back(Candidate{&face});
        for (const vec3 corner : face.corners) candidate.box.add(corner);
    }
    return listReach_ > 0;
}

void NearFaces::moveTo(vec3 centre, vec3 normal, float reach) {
    listed_ = glm::distance(centre, listCentre_) + reach < listReach_;
    if (!listed_) {
        listed_ = listAround(centre, widening_ * reach);
        if (!listed_ && std::exchange(widening_, 1.0f) > 1) listed_ = listAround(centre, reach);
        if (listed_ && faces_.size() <= kFewFaces) widening_ = std::min(2 * widening_, kMaxWidening);
    }
    above_.clear();
    for (size_t i = 0; listed_ && i < candidates_.size(); ++i) {
        const auto& [face, box] = candidates_[i];
        const auto heightOf = [&, &corners = face->corners](size_t k) { return glm::dot(corners[k] - centre, normal); };
        if (largest(glm::max(box.low - centre, centre - box.high)) > reach) continue;
        if (largest({heightOf(0), heightOf(1), heightOf(2)}) > 0) above_.push_back(face);
    }
}

std::optional<vec3> NearFaces::towardsCover(vec3 from, vec3 normal, float height) const {
    constexpr float kCosFlat = 0.98f;
    std::optional<vec3> nearest;
    for (const SolidFace* face : above_) {
        if (std::abs(glm::dot(face->normal, normal)) < kCosFlat) continue;
        const vec3 way = interpolate(face->corners, nearestWeights(face->corners, from)) - from;
        const float rise = glm::dot(way, normal);
        if (rise > 0 && rise < height && (!nearest || glm::length(way) < glm::length(*nearest))) nearest = way;
    }
    return nearest;
}

// A watertight test by signed volumes: a ray hits a face if it is on one side of all three planes through its origin
// and an edge. Two faces that share an edge get exactly opposite planes for it.
NearFaces::Hits NearFaces::trace(vec3 from, std::span<const vec3> segments) const {
    Hits hits;
    if (!listed_) {
        for (size_t i = 0; i < segments.size(); ++i) {
            if (const float length = glm::length(segments[i]); length > 0)
                hits[i] = geometry_.closest(from, segments[i] / length, length);
        }
        return hits;
    }
    std::array<SegmentLanes, kMaxRays / 4> packets;
    for (size_t i = 0; i < segments.size(); ++i) {
        SegmentLanes& packet = packets[i / 4];
        packet.x[i % 4] = segments[i].x;
        packet.y[i % 4] = segments[i].y;
        packet.z[i % 4] = segments[i].z;
    }
    for (const SolidFace* face : above_) {
        const vec3 a = face->corners[0] - from, b = face->corners[1] - from, c = face->corners[2] - from;
        const std::array planes{vec3(glm::cross(dvec3(a), dvec3(b))), vec3(glm::cross(dvec3(b), dvec3(c))),
                                vec3(glm::cross(dvec3(c), dvec3(a)))};
        for (size_t first = 0; first < segments.size(); first += 4) {
            const SegmentLanes& packet = packets[first / 4];
            const Lanes u = packet.along(planes[0]), v = packet.along(planes[1]), w = packet.along(planes[2]);
            const Lanes alongNormal = packet.along(face->normal), t = glm::dot(a, face->normal) / alongNormal;
            const auto isHit =
                ((lesser(lesser(u, v), w) >= 0) | (greater(greater(u, v), w) <= 0)) & (t >= 0) & (t <= 1);
            for (size_t k = 0; k < 4; ++k) {
                if (!isHit[k]) continue;
                keepNearest(hits[first + k],
                            {t[k] * glm::length(segments[first + k]), face->normal, alongNormal[k] > 0, false,
                             face->doubleSided, face->triangle},
                            from);
            }
        }
    }
    return hits;
}

}  // namespace kiln
