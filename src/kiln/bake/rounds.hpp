#pragma once

#include "kiln/bake/estimate.hpp"
#include "kiln/bake/sampling.hpp"
#include "kiln/bake/texel_graph.hpp"
#include "kiln/baked/baked_lighting.hpp"

namespace kiln {

/// A group is judged as if the others were turned down this far. Alone it would never be done where it is faint.
inline constexpr float kOtherGroupsShare = 0.1f;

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
    std::function<void(const TexelLight&)> show;      ///< If set, it is given the light so far.
    std::function<void(RadianceCache&)> extendCache;  ///< If set, it adds light at texels that have no point here.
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

// The steps of gatherLight, for work that is spread over machines. Those that gather never look at the atlas.

Estimates gatherDirect(const BakeContext& bake);
TexelLight filterDirect(const BakeContext& bake, Estimates direct);

/// Both are only for a bake whose sampling has cache paths. `mixed` is the direct round's.
Estimates gatherForCache(const BakeContext& bake);
RadianceCache makeCache(const BakeContext& bake, Estimates paths, const TexelLight& direct,
                        std::span<const Estimate> mixed);

/// If not, the direct light is all there is.
bool hasBounces(const BakeContext& bake);
Estimates gatherBounces(const BakeContext& bake, const TexelLight& direct);
TexelLight addBounces(const BakeContext& bake, Estimates paths, const TexelLight& direct);

/// How many links away the points lie that have a say in the number of samples that a point gets.
uint32_t reachOfSampling(const Sampling& sampling);

/// The light at each point, denoised: direct light, then a few whole paths to fill the cache, then many that end in it.
/// `lastUseOfCache` has the gatherer, with the cache on it, while the last round is filtered.
TexelLight gatherLight(const BakeContext& bake, const std::function<void()>& lastUseOfCache);

}  // namespace kiln
