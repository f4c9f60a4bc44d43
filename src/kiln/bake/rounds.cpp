#include "kiln/bake/rounds.hpp"

#include "kiln/bake/denoiser.hpp"
#include "kiln/bake/neural_denoiser.hpp"
#include "kiln/bake/radiance_cache.hpp"
#include "kiln/core/hash.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

// A group is judged as if the others were turned down this far. Alone it would never be done where it is faint.
constexpr float kOtherGroupsShare = 0.1f;

std::span<const LightSum> groupOf(const TexelLight& light, size_t group) {
    return light.groups.empty() ? std::span<const LightSum>() : light.groups[group];
}

// Judges a texel with its neighbours, since one that has been unlucky so far looks both dark and certain. A texel with
// few neighbours must do better, as the denoiser can do little for it.
BulkVector<uint8_t> tooNoisy(const Estimates& estimates, float error, const TexelGraph& graph,
                             const TexelLight& earlier) {
    BulkVector<uint8_t> wanted(graph.size());
    for (size_t judged = 0; judged < estimates.groups.size(); ++judged) {
        BulkVector<float> brightness(graph.size());
        for (size_t g = 0; g < estimates.groups.size(); ++g) {
            const std::span<const LightSum> mean = estimates.groups[g].mean, other = groupOf(earlier, g);
            for (size_t i = 0; i < graph.size(); ++i) {
                brightness[i] += (g == judged ? 1 : kOtherGroupsShare) *
                                 kernel::brightnessOf(mean[i].lux + (other.empty() ? vec3(0) : other[i].lux));
            }
        }
        brightness = blurred(std::move(brightness), graph);
        const BulkVector<float> variance = blurred(estimates.groups[judged].variance, graph);
        for (size_t i = 0; i < graph.size(); ++i) {
            const auto neighbours = float(4 - std::count(graph[i].begin(), graph[i].end(), kNone));
            const float allowed = error * brightness[i] * (1 + neighbours) / 5;
            wanted[i] |= variance[i] > allowed * allowed;
        }
    }
    return wanted;
}

BulkVector<LightSum> filtered(const BakeContext& bake, const Estimate& noisy, Noise noise, Denoiser denoiser,
                              std::span<const LightSum> otherLight) {
    if (denoiser == Denoiser::None ||
        std::ranges::all_of(noisy.mean, [](const LightSum& s) { return s.lux == vec3(0); }))
        return noisy.mean;
    BulkVector<LightSum> light = denoise(noisy, bake.texels, bake.graph, noise, otherLight);
    if (denoiser == Denoiser::Oidn) denoiseLargeCharts(noisy.mean, bake.texels, bake.atlas, light);
    return light;
}

// Each group is filtered by itself, so that it stays clean when the others are turned off. The fires' classes decide
// only who flickers, so a plain blur serves them.
TexelLight filteredAndAdded(const BakeContext& bake, const Estimates& noisy, Noise noise, Denoiser denoiser,
                            const TexelLight& earlier = {}) {
    const Stopwatch clock;
    const int blurs = denoiser == Denoiser::None ? 0 : noise == Noise::OfPaths ? 12 : 3;
    TexelLight light{{}, blurred(noisy.fires, bake.graph, noisy.fires.empty() ? 0 : blurs)};
    for (size_t i = 0; i < earlier.fires.size(); ++i) light.fires[i] += earlier.fires[i];
    for (size_t g = 0; g < noisy.groups.size(); ++g) {
        const std::span<const LightSum> other = groupOf(earlier, g);
        BulkVector<LightSum>& sum = light.groups.emplace_back(filtered(bake, noisy.groups[g], noise, denoiser, other));
        for (size_t i = 0; i < other.size(); ++i) sum[i] = {sum[i].lux + other[i].lux, sum[i].moment + other[i].moment};
    }
    bake.statistics.filterSeconds += clock.seconds();
    return light;
}

void fillCache(const BakeContext& bake, const TexelLight& direct, std::span<const Estimate> mixed) {
    const uint32_t bounces = bake.sampling.bounces, deeper = bounces == kernel::kMaxBounces ? bounces : bounces - 1;
    const GatherJob job{GatherPass::Paths, bake.texels.points, 0, bake.sampling.cachePaths, 0, deeper};
    TexelLight light =
        filteredAndAdded(bake, runRound(bake, {"light cache", job}), Noise::OfPaths, Denoiser::Builtin, direct);
    if (bake.show) bake.show(light);
    for (size_t g = 0; g < mixed.size(); ++g) {
        for (size_t i = 0; i < mixed[g].mean.size(); ++i) light.groups[g][i].lux += mixed[g].mean[i].lux;
    }
    RadianceCache cache = buildRadianceCache(bake.scene, bake.flat, bake.atlas.layout, bake.texels, light);
    bake.gatherer.setCache(std::make_shared<RadianceCache>(std::move(cache))).value();
}

TexelLight gatherDirect(const BakeContext& bake, Denoiser denoiser) {
    const Sampling& sampling = bake.sampling;
    const auto judge = [&](const Estimates& direct) { return tooNoisy(direct, sampling.error / 2, bake.graph, {}); };
    Estimates direct = runRound(
        bake, {"direct light", {GatherPass::Direct, bake.texels.points, 0, sampling.fewest}, sampling.most, judge});
    TexelLight light = filteredAndAdded(bake, direct, Noise::OfShadowRays, denoiser);
    const std::vector<Estimate> mixed = std::exchange(direct, {}).mixed;
    if (bake.show) bake.show(light);
    if (sampling.cachePaths > 0) fillCache(bake, light, mixed);
    return light;
}

}  // namespace

uint32_t seedOf(const BakeContext& bake, std::string_view stage) {
    return uint32_t(hashBytes(bytesOf(stage), bake.settings.seed));
}

Estimates runRound(const BakeContext& bake, Round round) {
    const Stopwatch clock;
    round.job.seed = seedOf(bake, round.stage);
    Estimates result = estimate(bake.gatherer, bake.flat.tables.constants, round.job,
                                std::max(round.mostSamples, round.job.sampleCount), round.needsMore,
                                [&](double fraction) { bake.progress.advance(round.stage, fraction); });
    bake.statistics.rays += result.rays;
    bake.statistics.traceSeconds += clock.seconds();
    return result;
}

TexelLight gatherLight(const BakeContext& bake) {
    const Sampling& sampling = bake.sampling;
    const Denoiser denoiser = bake.settings.reference ? Denoiser::None : bake.settings.denoiser;
    const Denoiser quick = denoiser == Denoiser::None ? denoiser : Denoiser::Builtin;
    TexelLight direct = gatherDirect(bake, quick);
    if (sampling.bounces == 0 && !kernel::glows(bake.flat.tables.constants)) return direct;

    const auto showAndJudge = [&](const Estimates& paths) {
        if (bake.show) bake.show(filteredAndAdded(bake, paths, Noise::OfPaths, quick, direct));
        return tooNoisy(paths, sampling.error, bake.graph, direct);
    };
    const GatherJob job{GatherPass::Paths, bake.texels.points, 0, sampling.fewest, 0, sampling.bounces};
    const Estimates paths = runRound(bake, {"bounces", job, sampling.most, showAndJudge});
    return filteredAndAdded(bake, paths, Noise::OfPaths, denoiser, direct);
}

}  // namespace kiln
