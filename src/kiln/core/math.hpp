#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <glm/glm.hpp>
#include <limits>
#include <numbers>

namespace kiln {

using glm::dmat3;
using glm::dmat4;
using glm::dvec2;
using glm::dvec3;
using glm::dvec4;
using glm::ivec2;
using glm::ivec3;
using glm::mat3;
using glm::mat4;
using glm::vec2;
using glm::vec3;
using glm::vec4;
using std::size_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

inline constexpr float kPi = std::numbers::pi_v<float>;
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// An index that refers to nothing.
inline constexpr uint32_t kNone = 0xffffffffu;

using Triangle2 = std::array<vec2, 3>;
using Triangle3 = std::array<vec3, 3>;

/// An axis-aligned box, empty until something is added.
template <class Vector>
struct Bounds {
    Vector low = Vector(kInfinity);
    Vector high = Vector(-kInfinity);

    void add(Vector point) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    void add(const Bounds& other) {
        low = glm::min(low, other.low);
        high = glm::max(high, other.high);
    }
    bool empty() const { return low.x > high.x; }
    Vector size() const { return high - low; }
    Vector centre() const { return (low + high) / Vector(2); }
};

inline Bounds<vec3> boxAround(vec3 centre, float reach) { return {centre - reach, centre + reach}; }

/// Where part `part` of `parts` begins among `count` items. The product would overflow WebAssembly's size_t.
inline size_t startOfPart(size_t part, size_t parts, size_t count) { return size_t(uint64_t(part) * count / parts); }

inline float cross2(vec2 a, vec2 b) { return a.x * b.y - a.y * b.x; }
inline float largest(vec3 v) { return std::max({v.x, v.y, v.z}); }
inline int largestAxis(vec3 v) { return v.x >= v.y && v.x >= v.z ? 0 : v.y >= v.z ? 1 : 2; }

template <class Vector>
bool isFinite(Vector v) {
    return !glm::any(glm::isnan(v)) && !glm::any(glm::isinf(v));
}

/// The unit vector along `v`, or `fallback` where `v` has no direction.
inline vec3 unitOr(dvec3 v, vec3 fallback) {
    const double length = glm::length(v);
    return length > 0 && std::isfinite(length) ? vec3(v / length) : fallback;
}

/// The triangle's normal, scaled by its area. In double, so that it is accurate for slivers.
inline dvec3 areaVector(const Triangle3& t) {
    return 0.5 * glm::cross(dvec3(t[1]) - dvec3(t[0]), dvec3(t[2]) - dvec3(t[0]));
}

template <class T>
T interpolate(const std::array<T, 3>& corners, vec3 weights) {
    return corners[0] + (corners[1] - corners[0]) * weights.y + (corners[2] - corners[0]) * weights.z;
}

/// How far along a 2D or 3D segment, from 0 to 1, its nearest point to `point` lies.
template <class Vector>
float nearestAlong(const std::array<Vector, 2>& ends, Vector point) {
    const Vector way = ends[1] - ends[0];
    const float lengthSquared = glm::dot(way, way);
    return lengthSquared > 0 ? std::clamp(glm::dot(point - ends[0], way) / lengthSquared, 0.0f, 1.0f) : 0;
}

/// The barycentric weights of the point of a 2D or 3D triangle that is nearest to `point`.
template <class Vector>
vec3 nearestWeights(const std::array<Vector, 3>& triangle, Vector point) {
    using Wide = glm::vec<Vector::length(), double>;
    const Wide first = Wide(triangle[1]) - Wide(triangle[0]), second = Wide(triangle[2]) - Wide(triangle[0]);
    const Wide offset = Wide(point) - Wide(triangle[0]);
    const double a = glm::dot(first, first), b = glm::dot(first, second), c = glm::dot(second, second);
    if (const double determinant = a * c - b * b; determinant > 0) {
        const double s = (c * glm::dot(offset, first) - b * glm::dot(offset, second)) / determinant;
        const double t = (a * glm::dot(offset, second) - b * glm::dot(offset, first)) / determinant;
        if (s >= 0 && t >= 0 && s + t <= 1) return vec3(1 - s - t, s, t);
    }
    vec3 weights(1, 0, 0);
    float nearest = kInfinity;
    for (int from = 0; from < 3; ++from) {
        const int to = (from + 1) % 3;
        const float along = nearestAlong(std::array{triangle[from], triangle[to]}, point);
        const Vector gap = point - triangle[from] - along * (triangle[to] - triangle[from]);
        if (glm::dot(gap, gap) >= nearest) continue;
        nearest = glm::dot(gap, gap);
        weights = vec3(0);
        weights[from] = 1 - along;
        weights[to] = along;
    }
    return weights;
}

}  // namespace kiln
