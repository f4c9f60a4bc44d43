#pragma once

#include "kiln/core/image.hpp"

namespace kiln {

/// The luminance of a linear colour with Rec. 709 primaries.
inline float luminance(vec3 colour) { return glm::dot(colour, vec3(0.2126f, 0.7152f, 0.0722f)); }

vec3 linearFromSrgb(Rgb8 encoded);

/// Clamps to 0..1 first.
Rgb8 srgbFromLinear(vec3 linear);

}  // namespace kiln
