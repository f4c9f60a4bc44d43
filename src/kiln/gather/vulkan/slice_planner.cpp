#include "kiln/gather/vulkan/slice_planner.hpp"

#include <algorithm>

namespace kiln {
namespace {

// Below this, loading and storing each point's state shows in the time.
constexpr std::uint32_t kMinSteps = 4;

constexpr double kSmallestBudget = 1 << 10;
constexpr double kLargestBudget = 1 << 29;  // Keeps a slice's tally of rays within 32 bits.
constexpr double kFastestGrowth = 8;

}  // namespace

SlicePlanner::Plan SlicePlanner::plan(std::uint32_t pointsLeft) const {
    const double steps =
        std::clamp(stepBudget_ / pointsLeft, double(std::min(kMinSteps, maxSteps_)), double(maxSteps_));
    return {std::uint32_t(std::min(double(pointsLeft), stepBudget_ / std::uint32_t(steps))), std::uint32_t(steps)};
}

// A short slice whose points had mostly finished says little about the device, so only a long one lowers the budget.
void SlicePlanner::observe(std::uint64_t steps, double seconds) {
    const double affordable = double(steps) * targetSeconds_ / std::max(seconds, 1e-9);
    stepBudget_ = seconds > targetSeconds_ ? stepBudget_ * targetSeconds_ / seconds
                                           : std::clamp(affordable, stepBudget_, kFastestGrowth * stepBudget_);
    stepBudget_ = std::clamp(stepBudget_, kSmallestBudget, kLargestBudget);
}

}  // namespace kiln
