#pragma once

#include <cstdint>

namespace kiln {

/// Finds the ray budget at which a frame takes about as long as it is asked to, from how long earlier ones took.
class BudgetTuner {
public:
    explicit BudgetTuner(double targetSeconds) : targetSeconds_(targetSeconds) {}

    std::uint64_t budget() const { return std::uint64_t(budget_); }

    /// `rays` is how many were really traced in those frames.
    void observe(std::uint64_t rays, std::uint64_t frames, double seconds);

private:
    double targetSeconds_;
    double budget_ = 1 << 15;  // Small enough for the slowest device.
};

}  // namespace kiln
