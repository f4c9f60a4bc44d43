#pragma once

#include "kiln/gather/gather_job.hpp"
#include "kiln/trace/geometry_index.hpp"

namespace kiln {

/// What the baker knows of a texel that it gathers light at, besides its GatherPoint.
struct TexelInfo {
    uint32_t index;      ///< (page × size + y) × size + x.
    float metres;        ///< The length of its side.
    float detail;        ///< Its density, over that which its instance has in the atlas.
    bool displaced;      ///< Its samples were moved, since geometry covers its true position.
    bool nearWall;       ///< Geometry stands between it and a neighbour's centre, or may.
    bool cutByGeometry;  ///< Geometry cuts through it, so its light is not one value.
    bool glossy;         ///< Its material shows reflections.
};

struct Texels {
    BulkVector<GatherPoint> points;
    BulkVector<TexelInfo> info;  ///< For each point.

    // For each texel of each page; kNone where there is none. A buried texel has a chart and no point. A texel of a
    // hidden or collapsed chart may borrow the point of a larger chart beside it.
    BulkVector<uint32_t> chartAt;
    BulkVector<uint32_t> pointAt;
};

/// The light at each of a bake's points.
struct TexelLight {
    std::vector<BulkVector<LightSum>> groups;
    BulkVector<ByFireClass> fires;  ///< Brightness by fire class. Empty without fires.

    LightSum totalAt(size_t point) const {
        LightSum total = groups[0][point];
        for (size_t g = 1; g < groups.size(); ++g)
            total = {total.lux + groups[g][point].lux, total.moment + groups[g][point].moment};
        return total;
    }
};

/// A chart's steps to a texel's four neighbours. Direction d ^ 1 is the opposite of d.
inline constexpr std::array<ivec2, 4> kGridSteps{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};

/// The texel one step from `index` on its page, or kNone past the edge.
inline uint32_t stepFrom(uint32_t index, ivec2 step, int pageSize) {
    const auto size = uint32_t(pageSize);
    const uint32_t x = index % size + uint32_t(step.x), y = index / size % size + uint32_t(step.y);
    return x < size && y < size ? index + uint32_t(step.y * pageSize + step.x) : kNone;
}

/// Whether light on one patch of surface could spread to another near it. The ray arches, to clear a curve between.
inline bool isUnobstructed(const GeometryIndex& geometry, vec3 from, vec3 fromNormal, vec3 to, vec3 toNormal,
                           float rayOffset) {
    const float rise = rayOffset + 0.2f * glm::distance(from, to);
    const vec3 start = from + fromNormal * rise, way = to + toNormal * rise - start;
    const float length = glm::length(way);
    return !(length > 0) || !geometry.blocked(start, way / length, length);
}

inline bool isUnobstructed(const GeometryIndex& geometry, const GatherPoint& a, const GatherPoint& b) {
    const float rayOffset = std::max(a.rayOffset, b.rayOffset);
    return isUnobstructed(geometry, a.position, a.faceNormal, b.position, b.faceNormal, rayOffset);
}

}  // namespace kiln
