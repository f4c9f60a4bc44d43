#pragma once

#include <optional>

#include "kiln/scene/caster_sink.hpp"

namespace kiln {

struct RayHit {
    float distance = 0;
    vec3 normal = vec3(0);  ///< Of the front side.
    bool backFace = false;
    bool backToBack = false;  ///< A front side with a back side in its plane: a sheet, or two solids that touch.
    bool doubleSided = false;
    uint32_t triangle = 0;  ///< In the implementation's own numbering.
};

struct SolidFace {
    Triangle3 corners;
    vec3 normal;  ///< Of the front side.
    bool doubleSided;
    uint32_t triangle;  ///< As in RayHit.
};

/// Answers questions about a scene's solid geometry: opaque casters, without cutouts or glass. One implementation
/// serves every device, so that the layout is the same on all of them. Safe to call from many threads.
class RayQuery {
public:
    virtual ~RayQuery() = default;

    /// The world position that rays are measured from, to keep floats precise.
    virtual dvec3 origin() const = 0;

    /// The nearest face within `reach` along the unit vector `direction`.
    virtual std::optional<RayHit> closest(vec3 from, vec3 direction, float reach) const = 0;

    virtual bool blocked(vec3 from, vec3 direction, float reach) const = 0;

    /// Replaces `faces` by all within `reach` of `centre`, and perhaps some beyond. False if that would be more than
    /// `most`.
    virtual bool listFacesNear(vec3 centre, float reach, size_t most, std::vector<SolidFace>& faces) const = 0;

    /// For messages: it may be slow.
    virtual InstanceId instanceOf(const RayHit& hit) const = 0;
};

}  // namespace kiln
