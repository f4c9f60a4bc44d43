#include "kiln/bake/rounds.hpp"

#include "kiln/bake/denoiser.hpp"
#include "kiln/bake/neural_denoiser.hpp"
#include "kiln/bake/radiance_cache.hpp"
#include "kiln/core/hash.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

// Judges a texel with its neighbours, since one that has been unlucky so far looks both dark and certain. A texel with
// few neighbours must do better, as the denoiser can do little for it.
NeedsMore untilErrorIs(float error, const TexelGraph& graph, std::span<const LightSum> otherLight) {
    return [error, &graph, otherLight](const Estimate& estimate) {
        BulkVector<float> brightness(graph.size());
        for (size_t i = 0; i < graph.size(); ++i) {
            brightness[i] =
                kernel::brightnessOf(estimate.mean[i].lux + (otherLight.empty() ? vec3(0) : otherLight[i].lux));
        }
        brightness = blurred(std::move(brightness), graph);
        const BulkVector<float> variance = blurred(estimate.variance, graph);
        BulkVector<uint8_t> wanted(graph.size());
        for (size_t i = 0; i < graph.size(); ++i) {
            const auto neighbours = float(4 - std::count(graph[i].begin(), graph[i].end(), kNone));
            const float allowed = error * brightness[i] * (1 + neighbours) / 5;
            wanted[i] = variance[i] > allowed * allowed;
        }
        return wanted;
    };
}

BulkVector<LightSum> filtered(const BakeContext& bake, const Estimate& noisy, Noise noise, Denoiser denoiser,
                              std::span<const LightSum> otherLight = {}) {
    if (denoiser == Denoiser::None) return noisy.mean;
    const Stopwatch clock;
    BulkVector<LightSum> light = denoise(noisy, bake.texels, bake.graph, noise, otherLight);
    if (denoiser == Denoiser::Oidn) denoiseLargeCharts(noisy.mean, bake.texels, bake.atlas, light);
    bake.statistics.filterSeconds += clock.seconds();
    return light;
}

BulkVector<LightSum> added(BulkVector<LightSum> light, std::span<const LightSum> more) {
    for (size_t i = 0; i < light.size(); ++i) light[i] = {light[i].lux + more[i].lux, light[i].moment + more[i].moment};
    return light;
}

void fillCache(const BakeContext& bake, std::span<const LightSum> direct, std::span<const vec3> mixedLux) {
    const uint32_t bounces = bake.sampling.bounces, deeper = bounces == kernel::kMaxBounces ? bounces : bounces - 1;
    const GatherJob job{GatherPass::Paths, bake.texels.points, 0, bake.sampling.cachePaths, 0, deeper};
    BulkVector<LightSum> light =
        added(filtered(bake, runRound(bake, {"light cache", job}), Noise::OfPaths, Denoiser::Builtin, direct), direct);
    if (bake.show) bake.show(light);
    for (size_t i = 0; i < mixedLux.size(); ++i) light[i].lux += mixedLux[i];
    RadianceCache cache = buildRadianceCache(bake.scene, bake.flat, bake.atlas.layout, bake.texels, light);
    bake.gatherer.setCache(std::make_shared<RadianceCache>(std::move(cache))).value();
}

BulkVector<LightSum> gatherDirect(const BakeContext& bake, Denoiser denoiser) {
    const Sampling& sampling = bake.sampling;
    Estimate direct = runRound(bake, {"direct light",
                                      {GatherPass::Direct, bake.texels.points, 0, sampling.fewest},
                                      sampling.most,
                                      untilErrorIs(sampling.error / 2, bake.graph, {})});
    BulkVector<LightSum> light = filtered(bake, direct, Noise::OfShadowRays, denoiser);
    const BulkVector<vec3> mixedLux = std::exchange(direct, {}).mixedLux;
    if (bake.show) bake.show(light);
    if (sampling.cachePaths > 0) fillCache(bake, light, mixedLux);
    return light;
}

}  // namespace

uint32_t seedOf(const BakeContext& bake, std::string_view stage) {
    return uint32_t(hashBytes(bytesOf(stage), bake.settings.seed));
}

Estimate runRound(const BakeContext& bake, Round round) {
    const Stopwatch clock;
    round.job.seed = seedOf(bake, round.stage);
    Estimate result = estimate(bake.gatherer, round.job, std::max(round.mostSamples, round.job.sampleCount),
                               round.needsMore, [&](double fraction) { bake.progress.advance(round.stage, fraction); });
    bake.statistics.rays += result.rays;
    bake.statistics.traceSeconds += clock.seconds();
    return result;
}

BulkVector<LightSum> gatherLight(const BakeContext& bake) {
    const Sampling& sampling = bake.sampling;
    const Denoiser denoiser = bake.settings.reference ? Denoiser::None : bake.settings.denoiser;
    const Denoiser quick = denoiser == Denoiser::None ? denoiser : Denoiser::Builtin;
    BulkVector<LightSum> direct = gatherDirect(bake, quick);
    if (sampling.bounces == 0 && !kernel::glows(bake.flat.tables.constants)) return direct;

    const NeedsMore isNoisy = untilErrorIs(sampling.error, bake.graph, direct);
    const auto showAndJudge = [&](const Estimate& paths) {
        if (bake.show) bake.show(added(filtered(bake, paths, Noise::OfPaths, quick, direct), direct));
        return isNoisy(paths);
    };
    const GatherJob job{GatherPass::Paths, bake.texels.points, 0, sampling.fewest, 0, sampling.bounces};
    const Estimate paths = runRound(bake, {"bounces", job, sampling.most, showAndJudge});
    return added(filtered(bake, paths, Noise::OfPaths, denoiser, direct), direct);
}

}  // namespace kiln
