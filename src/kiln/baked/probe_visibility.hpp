// What a probe can see: an octahedral map in which each texel holds the plane of the wall that way. A plane, unlike a
// depth, is exact for a flat wall at any angle, so a thin one hides what is just behind it. Lengths are in cells.
#pragma once

#include "kiln/core/image.hpp"

namespace kiln {

/// The side of a probe's tile. Its outer texels lie on the map's edges, so a bilinear read needs no border.
inline constexpr int kVisibilitySide = 16;

/// The furthest that a plane can be stored.
inline constexpr float kVisibilityReach = 3;

/// Hides nothing.
inline constexpr Rgba8 kNoWall{127, 127, 127, 0};

/// From a direction of any length to -1..1 in x and y, with +Z at the centre, and back to a unit vector.
vec2 toOctahedron(vec3 direction);
vec3 fromOctahedron(vec2 at);

/// An image of tiles for that many probes, none of which has a wall.
Image<Rgba8> openVisibility(size_t probes);

/// The top left texel of a probe's tile.
ivec2 tileOf(const Image<Rgba8>& visibility, size_t probe);

/// The plane through `point` whose unit normal points away from the probe: that in RGB, and its distance in alpha.
Rgba8 packWall(vec3 normal, vec3 point);
inline vec3 wallNormal(Rgba8 wall) { return vec3(Rgb8(wall)) / 127.0f - 1.0f; }
inline float wallDistance(Rgba8 wall) { return float(wall.a) * (kVisibilityReach / 255); }

/// How far behind the wall a point is. 0 if it is not.
inline float depthBehind(Rgba8 wall, vec3 fromProbe) {
    return std::max(0.0f, glm::dot(wallNormal(wall), fromProbe) - wallDistance(wall));
}

}  // namespace kiln
