#pragma once

#include "support/stage.hpp"

namespace kiln::test {

inline constexpr vec3 kRed(0.5f, 0, 0), kGreen(0, 0.5f, 0);

inline Material glowing(vec3 nits) { return {.baseColour = {0, 0, 0, 1}, .emissionNits = nits, .specular = 0}; }
inline Material steel(float roughness) { return {.metallic = 1, .roughness = roughness, .neverMirror = true}; }

/// The inside of a box.
inline Mesh room(vec3 centre, vec3 halfSize) { return shapes::insideOut(shapes::box(centre, halfSize)); }

/// A room of 4 by 2.5 by 4 m on each side of x = 0, over one steel floor. The west glows red, and the east green. The
/// wall between them has no thickness, and has a door 1 m wide if `withDoor`.
inline void putTwoRooms(Stage& stage, bool withDoor) {
    stage.put(shapes::quad(vec3(0), {4, 0, 0}, {0, 0, -2}), steel(0.2f));
    for (const float side : {-1.0f, 1.0f}) {
        const vec3 across(2 * side, 0, 0), up(0, 1.25f, 0), deep(0, 0, 2);
        const float panel = withDoor ? 0.75f : 1;
        std::vector<Mesh> walls{shapes::quad(across + 2.0f * up, {2, 0, 0}, deep),
                                shapes::quad(2.0f * across + up, side * deep, up)};
        for (const float end : {-1.0f, 1.0f}) {
            walls.push_back(shapes::quad(across + up + end * deep, {-2 * end, 0, 0}, up));
            walls.push_back(shapes::quad(up + vec3(0, 0, end * (2 - panel)), {0, 0, -side * panel}, up));
        }
        stage.put(shapes::join(walls), glowing(side < 0 ? kRed : kGreen));
    }
    stage.settings = {.quality = Quality::Draft, .samples = 8};
}

}  // namespace kiln::test
