#pragma once

#include "kiln/bake/gatherer.hpp"

namespace kiln {

/// What the samples so far say of the light at each point.
struct Estimate {
    std::vector<LightSum> mean;   ///< For each point, then each group.
    std::vector<float> variance;  ///< For each point: of the mean's luminance.
    uint64_t rays = 0;
};

/// Runs `job` in fixed blocks of samples, so that float sums stay short however many samples there are.
/// Throws a Failure if the device does.
Estimate estimate(Gatherer& gatherer, const GatherJob& job, const GatherProgress& progress);

}  // namespace kiln
