#pragma once

#include "kiln/core/image.hpp"

namespace kiln {

/// Gives each pixel where `filled` is 0 the value of the nearest where it is 1, so that mipmaps, bicubic reads and
/// block compression take in no black.
void dilate(Image<vec3>& image, Image<uint8_t> filled);

}  // namespace kiln
