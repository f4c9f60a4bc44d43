// Sample relocation, which stops light and shadow leaks: texels that geometry covers are pushed out through back faces.
#pragma once

#include "kiln/texels/near_faces.hpp"
#include "kiln/texels/texels.hpp"

namespace kiln {

/// Whether a texel may be moved this many texels along its two axes: it must stay on its own chart.
using MayMove = std::function<bool(ivec2)>;

/// Fastest when consecutive texels are neighbours.
class TexelRelocator {
public:
    explicit TexelRelocator(const GeometryIndex& geometry) : near_(geometry) {}

    /// Gets ready for as many of the first `points` as lie close together, which is at least one. Returns their number.
    size_t expect(std::span<const GatherPoint> points, std::span<const TexelInfo> info, float maxRadiusTexels);

    /// Makes `point` a place where light can be gathered: moves it out of geometry that covers it, raises it by up to
    /// `bulgeMetres` onto the curve that its normals describe, and gives it a footprint of `radiusTexels`, or as
    /// much of that as nothing stands in. Its halfU and halfV must come in as half a texel.
    /// Returns false if it is buried with no way out that a bilinear read would reach.
    bool relocate(GatherPoint& point, TexelInfo& info, float bulgeMetres, float radiusTexels, const MayMove& mayMove);

private:
    // What long rays have found out about a space, for the next texel in it to reuse.
    struct Space {
        bool backOverhead = false;
        int insideInARow = 0;  // Negative for outside.
    };

    // A point above a texel whose space has been judged.
    struct Verdict {
        vec3 position;
        int insideInARow = 0;
    };

    std::optional<RayHit> traceOverhead(const GatherPoint& point, float reach, bool mayReuse);
    bool isInside(const GatherPoint& point, const TexelInfo& info, const std::optional<RayHit>& overhead);

    NearFaces near_;
    std::optional<GatherPoint> last_;
    Space space_;
    std::array<Verdict, 4> verdicts_{};  // The latest first.
};

}  // namespace kiln
