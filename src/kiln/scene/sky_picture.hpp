#pragma once

#include "kiln/core/image.hpp"

namespace kiln {

/// Of a reduced picture. A texel is then a sixth of a degree, a third of the sun's disc.
inline constexpr int kMaxSkyRows = 1024;

/// The solid angle of each texel in one row of an equirectangular picture.
double skyTexelSteradians(int row, const Image<vec3>& picture);

/// The picture at no more than 2048 × 1024, with the power of each part of the sky kept.
Image<vec3> reduceSkyPicture(const Image<vec3>& picture);

}  // namespace kiln
