#pragma once

#include <cstdint>

namespace kiln {

/// Sizes dispatches so that each takes about as long as it is asked to, from how long earlier ones took.
class SlicePlanner {
public:
    struct Plan {
        std::uint32_t points;
        std::uint32_t steps;  ///< For each point.
    };

    SlicePlanner(double targetSeconds, std::uint32_t maxSteps) : targetSeconds_(targetSeconds), maxSteps_(maxSteps) {}

    /// Prefers many points with few steps each, which fills the device.
    Plan plan(std::uint32_t pointsLeft) const;

    /// `steps` is how many were really taken, over all points.
    void observe(std::uint64_t steps, double seconds);

private:
    double targetSeconds_;
    std::uint32_t maxSteps_;
    double stepBudget_ = 1 << 14;  // Small enough for the slowest device.
};

}  // namespace kiln
