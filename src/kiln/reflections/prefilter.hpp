// Prefilters an octahedral map with the GGX lobe, for the split-sum approximation (Karis, "Real Shading in Unreal
// Engine 4", 2013). The convolution sums over a quadtree, more coarsely far from the lobe's axis, as in Barnes and
// Hut's method. It has no noise, and keeps the power of a small, bright source.
#pragma once

#include "kiln/core/image.hpp"

namespace kiln {

/// The direction of a texel, or of a point between texels. The outer texels lie on the map's edges.
vec3 octahedralDirection(vec2 texel, int side);

/// The solid angle that a texel stands for.
float octahedralSteradians(ivec2 texel, int side);

/// The levels of a reflection probe, from the side of `radiance`, which is a power of two, down to the smallest.
std::vector<Image<vec3>> prefilter(const Image<vec3>& radiance);

}  // namespace kiln
