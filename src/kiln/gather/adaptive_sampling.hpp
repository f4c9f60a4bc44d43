#pragma once

#include "kiln/gather/gather_job.hpp"

namespace kiln {

/// The running estimate of one light group at each point.
struct Estimate {
    BulkVector<LightSum> mean;
    BulkVector<float> variance;  ///< The variance of the mean's brightness.
};

struct Estimates {
    std::vector<Estimate> groups;   ///< The shadow and occlusion passes have just one.
    std::vector<Estimate> mixed;    ///< For each group, mixed lights' direct light. Empty if there is none.
    BulkVector<ByFireClass> fires;  ///< Mean brightness by fire class. Empty without fires.
};

/// Given the estimates so far, and the most samples that any point has had, returns for each point whether it needs
/// more.
using FindUnconverged = std::function<BulkVector<uint8_t>(const Estimates&, uint32_t samples)>;

using GatherFunction = std::function<GatherSums(const GatherJob&, const GatherProgress&)>;

/// Gives every point `job`'s samples, and then doubles those of the points that need more, up to `maxSamples`.
Estimates estimate(const GatherFunction& gather, const kernel::SceneConstants& scene, const GatherJob& job,
                   uint32_t maxSamples, const FindUnconverged& findUnconverged, const GatherProgress& progress);

}  // namespace kiln
