#pragma once

#include "kiln/core/lanes.hpp"

namespace kiln {

/// Four boxes, one in each SIMD lane. Each is empty until it is set.
class BoxLanes {
public:
    void set(int lane, const Bounds<vec3>& box) {
        for (int axis = 0; axis < 3; ++axis) {
            low_[axis][lane] = box.low[axis];
            high_[axis][lane] = box.high[axis];
        }
    }

    Bounds<vec3> at(int lane) const {
        return {{low_[0][lane], low_[1][lane], low_[2][lane]}, {high_[0][lane], high_[1][lane], high_[2][lane]}};
    }

    /// All bits are set in the lanes whose boxes touch `box`.
    auto touching(const Bounds<vec3>& box) const {
        return (low_[0] <= box.high.x) & (low_[1] <= box.high.y) & (low_[2] <= box.high.z) & (high_[0] >= box.low.x) &
               (high_[1] >= box.low.y) & (high_[2] >= box.low.z);
    }

private:
    static constexpr Lanes kFar{kInfinity, kInfinity, kInfinity, kInfinity};
    std::array<Lanes, 3> low_{kFar, kFar, kFar}, high_{-kFar, -kFar, -kFar};
};

}  // namespace kiln
