#include "kiln/texels/near_faces.hpp"

#include <bit>

namespace kiln {
namespace {

constexpr size_t kMaxFaces = 64, kMaxExpectedFaces = 512;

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
        if (std::tie(hit.backFace, hit.instance, hit.triangle) <
            std::tie(best->backFace, best->instance, best->triangle))
            best = hit;
    }
}

}  // namespace

void NearFaces::List::fill(const GeometryIndex& geometry, const Bounds<vec3>& wanted, size_t maxFaces) {
    box = wanted;
    complete = geometry.listFacesIn(box, maxFaces, faces);
    boxes.assign(complete ? (faces.size() + 3) / 4 : 0, {});
    for (size_t f = 0; complete && f < faces.size(); ++f) {
        const auto& [a, b, c] = faces[f].corners;
        boxes[f / 4].set(int(f % 4), {glm::min(glm::min(a, b), c), glm::max(glm::max(a, b), c)});
    }
}

bool NearFaces::List::covers(const Bounds<vec3>& inner) const {
    return complete && largest(glm::max(box.low - inner.low, inner.high - box.high)) <= 0;
}

void NearFaces::expect(const Bounds<vec3>& box) { expected_.fill(geometry_, box, kMaxExpectedFaces); }

void NearFaces::moveTo(vec3 centre, vec3 normal, float reach) {
    constexpr float kSlack = 1.25f;  // So that a small step needs no new list.
    const Bounds<vec3> box = boxAround(centre, reach);
    const List& list = expected_.covers(box) ? expected_ : own_;
    // In a crowd, it tries ever less often.
    if (!list.covers(box) && std::has_single_bit(crowdedInARow_ + 1))
        own_.fill(geometry_, boxAround(centre, kSlack * reach), 2 * kMaxFaces);
    listed_ = list.covers(box);
    above_.clear();
    for (size_t group = 0; listed_ && group < list.boxes.size(); ++group) {
        const auto touches = list.boxes[group].touching(box);
        for (size_t k = 0; k < 4; ++k) {
            if (!touches[k]) continue;
            const SolidFace& face = list.faces[4 * group + k];
            const auto heightOf = [&](size_t corner) { return glm::dot(face.corners[corner] - centre, normal); };
            if (largest({heightOf(0), heightOf(1), heightOf(2)}) > 0) above_.push_back(&face);
        }
        listed_ = above_.size() <= kMaxFaces;
    }
    if (!listed_) above_.clear();
    crowdedInARow_ = listed_ ? 0 : crowdedInARow_ + 1;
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
                             face->doubleSided, face->triangle, face->instance},
                            from);
            }
        }
    }
    return hits;
}

}  // namespace kiln
