// Numbers for property tests. They must be asked for inside rc::check.
#pragma once

#include <rapidcheck.h>

#include "kiln/core/math.hpp"

namespace kiln::test {

inline float anyBetween(float least, float most) {
    return glm::mix(least, most, float(*rc::gen::resize(100, rc::gen::inRange(0, 1'000'001))) / 1e6f);
}

/// Half of the time it is huge, tiny or not finite.
inline float anyFloat() {
    return *rc::gen::arbitrary<bool>()
               ? anyBetween(-3, 3)
               : *rc::gen::element(NAN, kInfinity, -kInfinity, 3e38f, -3e38f, 1e-40f, 0.0f, -1.0f);
}

inline vec3 anyDirection() {
    const float y = anyBetween(-1, 1), turn = anyBetween(0, 2 * kPi), level = std::sqrt(1 - y * y);
    return {level * std::cos(turn), y, level * std::sin(turn)};
}

}  // namespace kiln::test
