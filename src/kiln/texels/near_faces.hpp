#pragma once

#include <span>

#include "kiln/texels/box_lanes.hpp"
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

    /// Lists the faces in a box at once, for the moves within it that follow.
    void expect(const Bounds<vec3>& box);

    /// Rays will now stay within `reach` of `centre`, and above the plane through it.
    void moveTo(vec3 centre, vec3 normal, float reach);

    /// True if no ray can hit anything.
    bool empty() const { return listed_ && above_.empty(); }

    /// The nearest hit on each segment from `from` to `from + segments[i]`. RayHit::backToBack is not set.
    Hits trace(vec3 from, std::span<const vec3> segments) const;

    /// The way to the nearest listed face that lies nearly flat, less than `height` above the plane through `from`.
    std::optional<vec3> towardsCover(vec3 from, vec3 normal, float height) const;

private:
    // The faces in a box.
    struct List {
        Bounds<vec3> box;
        bool complete = false;  // If not, there are too many.
        std::vector<SolidFace> faces;
        std::vector<BoxLanes> boxes;  // Of four faces each.

        void fill(const GeometryIndex& geometry, const Bounds<vec3>& wanted, size_t maxFaces);
        bool covers(const Bounds<vec3>& inner) const;
    };

    const GeometryIndex& geometry_;
    List expected_, own_;
    std::vector<const SolidFace*> above_;
    bool listed_ = false;
    uint32_t crowdedInARow_ = 0;  // Moves at which there were too many faces.
};

}  // namespace kiln
