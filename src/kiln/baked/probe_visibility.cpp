#include "kiln/baked/probe_visibility.hpp"

namespace kiln {
namespace {

// Between the square's corners and the octahedron's lower half.
vec2 folded(vec2 at) { return (1.0f - glm::abs(vec2(at.y, at.x))) * vec2(at.x < 0 ? -1 : 1, at.y < 0 ? -1 : 1); }

}  // namespace

vec2 toOctahedron(vec3 direction) {
    const float size = std::abs(direction.x) + std::abs(direction.y) + std::abs(direction.z);
    const vec2 at = size > 0 ? vec2(direction) / size : vec2(0);
    return direction.z < 0 ? folded(at) : at;
}

vec3 fromOctahedron(vec2 at) {
    const float z = 1 - std::abs(at.x) - std::abs(at.y);
    return glm::normalize(vec3(z < 0 ? folded(at) : at, z));
}

Image<Rgba8> openVisibility(size_t probes) {
    const auto columns = std::max(size_t(std::ceil(std::sqrt(double(probes)))), size_t(1));
    return {int(columns) * kVisibilitySide, int((probes + columns - 1) / columns) * kVisibilitySide, kNoWall};
}

ivec2 tileOf(const Image<Rgba8>& visibility, size_t probe) {
    const auto columns = size_t(visibility.width / kVisibilitySide);
    return ivec2(probe % columns, probe / columns) * kVisibilitySide;
}

Rgba8 packWall(vec3 normal, vec3 point) {
    Rgba8 wall(Rgb8(normal * 127.0f + 127.5f), 0);
    wall.a = uint8_t(std::clamp(glm::dot(wallNormal(wall), point) / kVisibilityReach, 0.0f, 1.0f) * 255 + 0.5f);
    return wall;
}

}  // namespace kiln
