#pragma once

#include "kiln/bake/estimate.hpp"
#include "kiln/bake/sampling.hpp"
#include "kiln/bake/texel_graph.hpp"
#include "kiln/baked/baked_lighting.hpp"

namespace kiln {

/// All that the stages after placement work on.
struct BakeContext {
    const Scene& scene;
    const BakeSettings& settings;
    Sampling sampling;
    const TraceScene& flat;
    const Atlas& atlas;
    const Texels& texels;
    const TexelGraph& graph;  ///< Empty for a reference bake.
    Gatherer& gatherer;
    Progress& progress;
    BakeStatistics& statistics;
    std::function<void(const TexelLight&)> show;  ///< If set, it is given the light so far.
};

/// One round of a bake. Its random numbers depend on the seed and on `stage`, which is also what progress shows.
struct Round {
    const char* stage;
    GatherJob job;
    uint32_t mostSamples = 0;  ///< If more than the job's, points that `needsMore` get up to this many.
    NeedsMore needsMore;
};

/// The seed of a stage's random numbers.
uint32_t seedOf(const BakeContext& bake, std::string_view stage);

/// Counts its rays and time. Throws a Failure if the device does.
Estimates runRound(const BakeContext& bake, Round round);

/// The light at each point, denoised: direct light, then a few whole paths to fill the cache, then many that end in it.
/// `lastUseOfCache` has the gatherer, with the cache on it, while the last round is filtered.
TexelLight gatherLight(const BakeContext& bake, const std::function<void()>& lastUseOfCache);

}  // namespace kiln
