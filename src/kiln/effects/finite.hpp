#pragma once

#include "kiln/core/math.hpp"

namespace kiln {

/// Like std::clamp, but NaN gives `least`.
inline float within(float value, float least, float most) { return value > least ? std::min(value, most) : least; }

inline double finiteOrZero(double value) { return std::isfinite(value) ? value : 0; }

/// What is left of `value` after whole periods, from 0 up to `period`. 0 if it is not finite.
inline double wrapped(double value, double period) {
    const double rest = std::fmod(finiteOrZero(value), period);
    return rest >= 0 ? rest : rest + period < period ? rest + period : 0;
}

}  // namespace kiln
