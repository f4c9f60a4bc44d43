#include "kiln/bake/rounds.hpp"

#include "kiln/bake/denoiser.hpp"
#include "kiln/bake/neural_denoiser.hpp"
#include "kiln/bake/radiance_cache.hpp"
#include "kiln/core/hash.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

struct Sampling {
    uint32_t fewest, most;
    float error;  // A texel gets no more samples once its noise, before denoising, is this share of its light.
};

Sampling samplingOf(const BakeSettings& settings) {
    constexpr std::array<Sampling, 3> kPresets{{{16, 64, 0.08f}, {32, 256, 0.03f}, {128, 2048, 0.01f}}};
    Sampling sampling = kPresets.at(size_t(settings.quality));
    if (settings.samples) sampling = {std::clamp(*settings.samples / 8, 16u, 512u), *settings.samples, sampling.error};
    if (settings.samples)
        sampling.error *= std::sqrt(float(kPresets.at(size_t(settings.quality)).most) / float(sampling.most));
    sampling.fewest = settings.reference ? sampling.most : std::min(sampling.fewest, sampling.most);
    return sampling;
}

// Judges a texel with its neighbours, since one that has been unlucky so far looks both dark and certain. A texel with
// few neighbours must do better, as the denoiser can do little for it.
NeedsMore untilErrorIs(float error, const TexelGraph& graph, std::span<const LightSum> otherLight) {
    return [error, &graph, otherLight](const Estimate& estimate) {
        std::vector<float> brightness(graph.size());
        for (size_t i = 0; i < graph.size(); ++i) {
            brightness[i] =
                kernel::brightnessOf(estimate.mean[i].lux + (otherLight.empty() ? vec3(0) : otherLight[i].lux));
        }
        brightness = blurred(std::move(brightness), graph);
        const std::vector<float> variance = blurred(estimate.variance, graph);
        std::vector<uint8_t> wanted(graph.size());
        for (size_t i = 0; i < graph.size(); ++i) {
            const auto neighbours = float(4 - std::count(graph[i].begin(), graph[i].end(), kNone));
            const float allowed = error * brightness[i] * (1 + neighbours) / 5;
            wanted[i] = variance[i] > allowed * allowed;
        }
        return wanted;
    };
}

std::vector<LightSum> filtered(const BakeContext& bake, const Estimate& noisy, Noise noise, Denoiser denoiser,
                               std::span<const LightSum> otherLight = {}) {
    if (denoiser == Denoiser::None) return noisy.mean;
    const Stopwatch clock;
    std::vector<LightSum> light = denoise(noisy, bake.texels, bake.graph, noise, otherLight);
    if (denoiser == Denoiser::Oidn) denoiseLargeCharts(noisy.mean, bake.texels, bake.atlas, light);
    bake.statistics.filterSeconds += clock.seconds();
    return light;
}

void fillCache(const BakeContext& bake, std::span<const LightSum> direct, std::span<const vec3> mixedLux,
               uint32_t samples, uint32_t bounces) {
    const uint32_t deeper = bounces == kernel::kMaxBounces ? bounces : bounces - 1;
    const Estimate rough =
        runRound(bake, {"light cache", {GatherPass::Paths, bake.texels.points, 0, samples, 0, deeper}});
    const std::vector<LightSum> smooth = filtered(bake, rough, Noise::OfPaths, Denoiser::Builtin, direct);
    std::vector<vec3> lux(smooth.size());
    for (size_t i = 0; i < lux.size(); ++i)
        lux[i] = direct[i].lux + smooth[i].lux + (mixedLux.empty() ? vec3(0) : mixedLux[i]);
    RadianceCache cache = buildRadianceCache(bake.scene, bake.flat, bake.atlas.layout, bake.texels, lux);
    bake.gatherer.setCache(std::make_shared<RadianceCache>(std::move(cache))).value();
}

}  // namespace

Estimate runRound(const BakeContext& bake, Round round) {
    const Stopwatch clock;
    round.job.seed = uint32_t(hashBytes(bytesOf(std::string_view(round.stage)), bake.settings.seed));
    Estimate result = estimate(bake.gatherer, round.job, std::max(round.mostSamples, round.job.sampleCount),
                               round.needsMore, [&](double fraction) { bake.progress.advance(round.stage, fraction); });
    bake.statistics.rays += result.rays;
    bake.statistics.traceSeconds += clock.seconds();
    return result;
}

std::vector<LightSum> gatherLight(const BakeContext& bake) {
    const BakeSettings& settings = bake.settings;
    const Sampling sampling = samplingOf(settings);
    const Denoiser denoiser = settings.reference ? Denoiser::None : settings.denoiser;
    const uint32_t bounces = settings.bounces.value_or(kernel::kMaxBounces);
    const std::span<const GatherPoint> points = bake.texels.points;

    std::vector<LightSum> light;
    {
        const Estimate direct = runRound(bake, {"direct light",
                                                {GatherPass::Direct, points, 0, sampling.fewest},
                                                sampling.most,
                                                untilErrorIs(sampling.error / 2, bake.graph, {})});
        light = filtered(bake, direct, Noise::OfShadowRays, denoiser == Denoiser::None ? denoiser : Denoiser::Builtin);
        if (!settings.reference && bounces > 0)
            fillCache(bake, light, direct.mixedLux, std::max(sampling.most / 32, 4u), bounces);
    }
    const Estimate paths = runRound(bake, {"bounces",
                                           {GatherPass::Paths, points, 0, sampling.fewest, 0, bounces},
                                           sampling.most,
                                           untilErrorIs(sampling.error, bake.graph, light)});
    bake.gatherer.setCache(nullptr).value();
    const std::vector<LightSum> bounced = filtered(bake, paths, Noise::OfPaths, denoiser, light);
    for (size_t i = 0; i < light.size(); ++i)
        light[i] = {light[i].lux + bounced[i].lux, light[i].moment + bounced[i].moment};
    return light;
}

}  // namespace kiln
