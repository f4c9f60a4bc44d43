#pragma once

#include <memory>
#include <string>

#include "kiln/core/image.hpp"

namespace kiln {

enum class LightType { Point, Spot, Sun };

enum class LightMode {
    Baked,
    Live,  ///< Left out of the bake.
};

/// A light as KHR_lights_punctual defines it, with a size.
struct Light {
    std::string name;
    uint32_t object = kNone;  ///< The node that holds it, if any.
    LightType type = LightType::Point;
    LightMode mode = LightMode::Baked;
    dvec3 position = dvec3(0);
    vec3 direction = vec3(0, -1, 0);  ///< That the light travels in. Unit length.
    vec3 intensity = vec3(1);         ///< Colour times candela, or times lux for a sun.
    float rangeMetres = kInfinity;
    float innerConeRadians = 0;
    float outerConeRadians = kPi / 4;
    float radius = 0;  ///< Metres, or a sun's angular radius in degrees.
};

struct Sky {
    vec3 radianceNits = vec3(0);  ///< Multiplies the picture, if there is one.

    /// Equirectangular, with the zenith in the top row and +X at the centre. Null for a uniform sky.
    std::shared_ptr<const Image<vec3>> picture;
};

}  // namespace kiln
