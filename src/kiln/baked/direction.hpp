// First-order direction. A texel stores d, the mean of the directions that its light comes from, weighted by the
// irradiance that each gives, in world axes. It is 1 long under one lamp, and 2/3 under an even sky.
#pragma once

#include "kiln/core/image.hpp"
#include "kiln/kernel/baked_light.h"

namespace kiln {

/// `moment` is the sum of brightness times direction, and `brightness` the plain sum.
inline Rgba8 packDirection(vec3 moment, float brightness) {
    const vec3 d = brightness > 0 ? moment / std::max(brightness, glm::length(moment)) : vec3(0);
    return {Rgb8(d * 127.5f + 128.0f), 255};
}

using kernel::directionalFactor;

}  // namespace kiln
