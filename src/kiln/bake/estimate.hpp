#pragma once

#include "kiln/bake/gatherer.hpp"

namespace kiln {

/// What the samples so far say of the light at each point.
struct Estimate {
    BulkVector<LightSum> mean;
    BulkVector<float> variance;  ///< Of the mean's brightness.
    BulkVector<vec3> mixedLux;   ///< Direct light from mixed lights, which is not in `mean`. Empty if there are none.
    uint64_t rays = 0;
};

/// Which points need more samples. It is given the estimate so far, and returns a flag for each point.
using NeedsMore = std::function<BulkVector<uint8_t>(const Estimate&)>;

/// Gives every point `job`'s samples, and then doubles those of the points that need more, up to `mostSamples`.
/// Throws a Failure if the device does.
Estimate estimate(Gatherer& gatherer, const GatherJob& job, uint32_t mostSamples, const NeedsMore& needsMore,
                  const GatherProgress& progress);

}  // namespace kiln
