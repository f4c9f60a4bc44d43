#pragma once

#include <memory>
#include <string>

#include "kiln/core/image.hpp"
#include "kiln/scene/light_profile.hpp"

namespace kiln {

enum class LightType { Point, Spot, Sun, Rectangle, Disc };

enum class LightMode {
    Baked,
    Mixed,  ///< Its indirect light and its shadow mask are baked, and its direct light is live.
    Live,   ///< Left out of the bake.
};

/// The names of the values, in order, as tags and files spell them.
constexpr std::array<const char*, 3> namesOf(LightMode /*any*/) { return {"baked", "mixed", "live"}; }

/// A light as KHR_lights_punctual defines it, with a size, or as EXT_lights_area does.
struct Light {
    std::string name;
    uint32_t object = kNone;  ///< The node that holds it, if any.
    LightType type = LightType::Point;
    LightMode mode = LightMode::Baked;
    std::string group;  ///< Its light group, if any.
    dvec3 position = dvec3(0);
    vec3 direction = vec3(0, -1, 0);  ///< The unit direction in which the light travels.
    vec3 intensity = vec3(1);         ///< Colour times candela, or lux for a sun, or nits for an area light.
    float rangeMetres = kInfinity;
    float innerConeRadians = 0;
    float outerConeRadians = kPi / 4;
    float radius = 0;  ///< Metres, or a sun's angular radius in degrees.

    /// If set, `intensity` is that of the brightest direction, and `direction` is a vertical angle of 0.
    std::shared_ptr<const LightProfile> profile;
    std::array<vec3, 2> profileAxes{vec3(1, 0, 0), vec3(0, 0, -1)};  ///< Horizontal angles of 0 and of 90 degrees.

    vec2 sizeMetres = vec2(1);  ///< An area light's, along `profileAxes`. A disc's diameter is the first.

    bool hasArea() const { return type == LightType::Rectangle || type == LightType::Disc; }

    /// From an area light's centre to its edges, at right angles to each other and to `direction`.
    std::array<vec3, 2> halfAxes() const {
        const vec3 any = std::abs(direction.x) < 0.5f ? vec3(1, 0, 0) : vec3(0, 1, 0);
        const vec3 up = unitOr(glm::cross(profileAxes[0], direction), glm::normalize(glm::cross(any, direction)));
        return {glm::cross(direction, up) * (sizeMetres.x / 2), up * (sizeMetres[type == LightType::Rectangle] / 2)};
    }

    /// Takes its position and axes from a glTF node's transform. It shines along -Z.
    void place(const dmat4& worldFromNode) {
        position = worldFromNode[3];
        direction = unitOr(-dvec3(worldFromNode[2]), vec3(0, 0, -1));
        profileAxes = {unitOr(worldFromNode[0], vec3(1, 0, 0)), unitOr(worldFromNode[1], vec3(0, 1, 0))};
    }
};

struct Sky {
    vec3 radianceNits = vec3(0);  ///< Multiplies the picture, if there is one.

    /// Equirectangular, with the zenith in the top row and +X at the centre. Null for a uniform sky.
    std::shared_ptr<const Image<vec3>> picture;
};

}  // namespace kiln
