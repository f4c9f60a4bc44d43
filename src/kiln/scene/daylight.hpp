#pragma once

#include "kiln/scene/scene.hpp"

namespace kiln {

/// Returns whether it added the default daylight's sun.
inline bool addSunIfNone(Scene& scene) {
    if (std::ranges::count(scene.lights, LightType::Sun, &Light::type) > 0) return false;
    scene.lights.push_back({.name = "daylight",
                            .type = LightType::Sun,
                            .direction = glm::normalize(vec3(-0.4f, -1, -0.3f)),
                            .intensity = vec3(2.3f, 2.2f, 2.0f),
                            .radius = 0.5f});
    return true;
}

/// A sun and a sky for a scene that has no light: about π lux on open ground, which engines show as the albedo itself
/// at an exposure of 1.
inline void addDefaultDaylight(Scene& scene) {
    addSunIfNone(scene);
    scene.sky.radianceNits = vec3(0.32f, 0.38f, 0.45f);
}

}  // namespace kiln
