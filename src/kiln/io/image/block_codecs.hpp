// HDR images in 16 bytes for each block of 4 x 4 texels, which a GPU samples as they are. Blocks go row by row. An
// image's sides must be multiples of 4, and its values from 0 to the largest half float.
#pragma once

#include "kiln/core/bytes.hpp"
#include "kiln/core/image.hpp"

namespace kiln {

/// Unsigned BC6H.
Bytes encodeBc6h(const Image<vec3>& image);

/// ASTC's HDR profile.
Bytes encodeAstc(const Image<vec3>& image);

/// Gives each texel where `used` is 0 the nearest used one of its own block, so that it takes none of the block's
/// precision.
void fillUnusedInBlocks(Image<vec3>& image, const Image<uint8_t>& used);

}  // namespace kiln
