#pragma once

#include <span>

#include "kiln/trace/geometry_index.hpp"

namespace kiln {

/// Traces the short rays round one texel after another. Most meet nothing, and the rest meet the same few faces, so
/// those are listed once for many texels and tested directly. Where there are too many, each ray is traced by itself.
class NearFaces {
public:
    static constexpr size_t kMaxRays = 8;
    using Hits = std::array<std::optional<RayHit>, kMaxRays>;

    explicit NearFaces(const GeometryIndex& geometry) : geometry_(geometry) {}

    const GeometryIndex& geometry() const { return geometry_; }

    /// Rays will now stay within `reach` of `centre`, and above the plane through it.
    void moveTo(vec3 centre, vec3 normal, float reach);

    /// True if no ray can hit anything.
    bool empty() const { return listed_ && above_.empty(); }

    /// The nearest hit on each segment from `from` to `from + segments[i]`. RayHit::backToBack is not set.
    Hits trace(vec3 from, std::span<const vec3> segments) const;

    /// The way to the nearest listed face that lies nearly flat, less than `height` above the plane through `from`.
    std::optional<vec3> towardsCover(vec3 from, vec3 normal, float height) const;

private:
    struct Candidate {
        const SolidFace* face;
        Bounds<vec3> box;
    };

    bool listAround(vec3 centre, float reach);

    const GeometryIndex& geometry_;
    std::vector<SolidFace> faces_;
    std::vector<Candidate> candidates_;  // One for each of faces_.
    std::vector<const SolidFace*> above_;
    vec3 listCentre_ = vec3(0);
    float listReach_ = 0;
    float widening_ = 1;  // Multiplies the next list's reach. It grows where faces are large.
    bool listed_ = false;
};

}  // namespace kiln
