// What a probe can see: an octahedral map in which each texel holds the plane of the wall that way. A plane, unlike a
// depth, is exact for a flat wall at any angle, so a thin one hides what is just behind it. Lengths are in cells.
#pragma once

#include "kiln/core/image.hpp"
#include "kiln/kernel/baked_light.h"

namespace kiln {

/// The side of a probe's tile. Its outer texels lie on the map's edges, so a bilinear read needs no border.
inline constexpr int kVisibilitySide = kernel::kWallMapSide;

/// The furthest that a plane can be stored.
inline constexpr float kVisibilityReach = kernel::kWallReach;

/// Hides nothing.
inline constexpr Rgba8 kNoWall{127, 127, 127, 0};

/// An image of tiles for that many probes, none of which has a wall.
Image<Rgba8> openVisibility(size_t probes);

/// The top left texel of a probe's tile.
ivec2 tileOf(const Image<Rgba8>& visibility, size_t probe);

/// The plane through `point` whose unit normal points away from the probe: that in RGB, and its distance in alpha.
Rgba8 packWall(vec3 normal, vec3 point);

}  // namespace kiln
