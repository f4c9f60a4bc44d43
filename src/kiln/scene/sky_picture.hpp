#pragma once

#include "kiln/core/image.hpp"

namespace kiln {

/// The height of a reduced sky. A texel is then a sixth of a degree, a third of the sun's disc.
inline constexpr int kMaxSkyRows = 1024;

/// The solid angle of each texel in one row of an equirectangular picture.
double skyTexelSteradians(int row, const Image<vec3>& picture);

/// Downsamples to at most 2048 × 1024, weighting by solid angle so that power is conserved.
Image<vec3> reduceSkyPicture(const Image<vec3>& picture);

/// The smallest picture, by halving, that looks the same when it is enlarged bilinearly. It has the same power.
Image<vec3> smallestLikenessOfSky(const Image<vec3>& picture);

/// The mean over all directions.
vec3 meanOfSky(const Image<vec3>& picture);

}  // namespace kiln
