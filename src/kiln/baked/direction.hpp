// First-order direction. A texel stores d, the mean of the directions that its light comes from, weighted by the
// irradiance that each gives, in world axes. It is 1 long under one lamp, and 2/3 under an even sky.
#pragma once

#include "kiln/core/image.hpp"

namespace kiln {

/// `moment` is the sum of brightness times direction, and `brightness` the plain sum.
inline Rgba8 packDirection(vec3 moment, float brightness) {
    const vec3 d = brightness > 0 ? moment / std::max(brightness, glm::length(moment)) : vec3(0);
    return {Rgb8(d * 127.5f + 128.0f), 255};
}

/// What to multiply a texel's irradiance by where a normal map turns `surfaceNormal` to `normal`. It is 1 if they are
/// the same, never negative, and exact for one lamp that is not grazing and for an even hemisphere of sky.
inline float directionalFactor(vec4 texel, vec3 surfaceNormal, vec3 normal) {
    constexpr float kLeastCosine = 0.1f;  // Keeps grazing light from making a bump ten times brighter than the flat.
    const vec3 d = 2.0f * vec3(texel) - 1.0f;
    const float ambient = 2 * std::max(0.0f, 1 - glm::length(d));
    return std::max(
        0.0f, 1 + glm::dot(d, normal - surfaceNormal) / std::max(ambient + glm::dot(d, surfaceNormal), kLeastCosine));
}

}  // namespace kiln
