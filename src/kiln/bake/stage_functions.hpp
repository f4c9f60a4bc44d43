// The pipeline's stages, in order.
#pragma once

#include "kiln/bake/work_set.hpp"
#include "kiln/core/progress.hpp"
#include "kiln/filter/seams.hpp"
#include "kiln/scene/scene.hpp"
#include "kiln/trace/portal_finder.hpp"

namespace kiln {

// The stages that come before any light.

/// Refuses what cannot be baked, and flattens the scene.
std::shared_ptr<TraceScene> validateAndFlatten(const BakeRequest& request);

/// The windows through which dim rooms see the sky.
Portals findPortals(const BakeContext& bake);

/// Completes the flattened scene with its portals, and gives it to the device.
void loadOnDevice(const BakeRequest& request, const std::shared_ptr<TraceScene>& flat, const Portals& portals);

/// Warns of what looks like a mistake in the scene.
void checkScene(const BakeContext& bake);

/// Finds where each texel and each probe takes its samples.
PreparedBake placePoints(const BakeContext& bake, Atlas atlas);

/// The seams that touch a point of `work`. None for a reference bake.
BulkVector<SeamSample> findSeams(const BakeContext& bake, const WorkSet& work);

// The stages that light texels. Bounced light comes from a two-pass method with a radiance cache, which is laid out
// like the lightmap: a few whole paths fill it, and then many paths end in it at their first hit (final gathering).

/// A light group's noise is judged as if the others were turned down this far. Alone, it would never converge where it
/// is faint.
inline constexpr float kOtherGroupsWeight = 0.1f;

/// Next-event estimation alone, with adaptive sampling.
Estimates gatherDirect(const BakeContext& bake, const WorkSet& work);
TexelLight denoiseDirect(const BakeContext& bake, const WorkSet& work, Estimates direct);

/// Both are empty for a bake without a cache. `mixed` is the direct light of mixed lights, which bounces but is not
/// stored.
Estimates gatherCachePaths(const BakeContext& bake, const WorkSet& work);
RadianceCache buildCache(const BakeContext& bake, const WorkSet& work, Estimates paths, const TexelLight& direct,
                         std::span<const Estimate> mixed);

/// Gives the cache to the device. An empty cache removes the previous one.
void useCache(const BakeContext& bake, RadianceCache cache);

/// Path tracing, with adaptive sampling. Empty if direct light is all there is.
Estimates gatherBounces(const BakeContext& bake, const WorkSet& work, const TexelLight& direct);

/// Denoises the bounces, and adds the direct light.
TexelLight addBounces(const BakeContext& bake, const WorkSet& work, Estimates bounces, TexelLight direct);

/// How many links of the texel graph away a point can be and still change how many samples another gets.
uint32_t reachOfAdaptiveSampling(const SampleCounts& sampling);

/// Lights the valid probes that are wanted, by the same light transport as texels, and leaves the rest dark. A mixed
/// light gives only its bounce.
ProbeLight gatherProbes(const BakeContext& bake, const WorkSet& work);

// Maps of what is in the way, rather than of light: ambient occlusion, and the shadow masks of mixed lights.

/// For each point, the fraction of cosine-weighted rays unblocked within contactOcclusionMetres. Empty if that is
/// unset.
Estimates gatherOcclusion(const BakeContext& bake, const WorkSet& work);
BulkVector<float> denoiseOcclusion(const BakeContext& bake, const WorkSet& work, const Estimates& noisy);

inline constexpr uint32_t kMaskChannels = 4;

/// Gives each mixed light one of four channels, by greedy colouring: lights that reach no texel in common can share
/// one. A fifth light on one texel gets none, and a warning.
std::vector<MaskedLight> assignMaskChannels(const BakeContext& bake, const Texels& texels);

/// For each point, the fraction of each channel's light that arrives. Empty if there are no masks.
BulkVector<vec4> gatherShadowMask(const BakeContext& bake, const WorkSet& work);

/// The same in any scene that the device has loaded.
BulkVector<vec4> gatherShadowMask(const BakeContext& bake, const BakeStage& stage, const TraceScene& flat,
                                  const Texels& texels, std::span<const MaskedLight> masks, uint32_t samples);

/// From light at points to the result: merges what is kept, stitches the seams, and dilates the charts into pages.
BakedLighting finishLighting(const BakeContext& bake, const WorkSet& work, GatheredLight light,
                             const Estimates& noisyOcclusion, std::span<const SeamSample> seams);

// Reflections. They are baked afresh every time, since they show the whole of a room.

struct PlacedReflections {
    BakedReflections reflections;  ///< As yet without an atlas. Empty if none are baked.
    BulkVector<uint16_t> blends;   ///< For each point: see packProbeBlend.
};

PlacedReflections placeReflections(const BakeContext& bake, const PreparedBake& prepared);

/// Captures the probes, and adds the pages' maps of probes and highlights.
BakedLighting addReflections(const BakeContext& bake, const PreparedBake& prepared, PlacedReflections placed,
                             std::span<const vec4> highlights, BakedLighting baked);

/// See BakedLighting::exposure.
float meterLight(const BakeContext& bake, const PreparedBake& prepared, std::span<const LightmapPage> pages);

/// Warns, by name, of each lamp that is shut inside a solid, and so lights nothing that can be seen.
void warnOfSealedLights(const Scene& scene, const GeometryIndex& geometry, Progress& progress);

}  // namespace kiln
