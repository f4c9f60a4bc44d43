#include "kiln/bake/rounds.hpp"

#include "kiln/bake/denoiser.hpp"
#include "kiln/bake/neural_denoiser.hpp"
#include "kiln/bake/radiance_cache.hpp"
#include "kiln/core/hash.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

constexpr int kJudgingLinks = 4;

std::span<const LightSum> groupOf(const TexelLight& light, size_t group) {
    return light.groups.empty() ? std::span<const LightSum>() : light.groups[group];
}

// Judges a texel with its neighbours, since one that has been unlucky so far looks both dark and certain. A texel with
// few neighbours must do better, as the denoiser can do little for it.
BulkVector<uint8_t> tooNoisy(const Estimates& estimates, float error, const TexelGraph& graph,
                             const TexelLight& earlier) {
    const auto brightnessOf = [&](size_t group, size_t i) {
        const std::span<const LightSum> other = groupOf(earlier, group);
        return kernel::brightnessOf(estimates.groups[group].mean[i].lux + (other.empty() ? vec3(0) : other[i].lux));
    };
    const BulkVector<float> total = tabulate(graph.size(), [&](size_t i) {
        float sum = 0;
        for (size_t group = 0; group < estimates.groups.size(); ++group) sum += brightnessOf(group, i);
        return sum;
    });
    BulkVector<uint8_t> wanted(graph.size());
    for (size_t judged = 0; judged < estimates.groups.size(); ++judged) {
        const auto lightAndVarianceAt = [&](size_t i) {
            return vec2(glm::mix(brightnessOf(judged, i), total[i], kOtherGroupsShare),
                        estimates.groups[judged].variance[i]);
        };
        const BulkVector<vec2> around = blurred(tabulate(graph.size(), lightAndVarianceAt), graph, kJudgingLinks);
        parallelFor(graph.size(), 8192, [&](size_t i) {
            const auto neighbours = float(4 - std::count(graph[i].begin(), graph[i].end(), kNone));
            const float allowed = error * around[i].x * (1 + neighbours) / 5;
            wanted[i] |= around[i].y > allowed * allowed;
        });
    }
    return wanted;
}

BulkVector<LightSum> filtered(const BakeContext& bake, Estimate noisy, Noise noise, Denoiser denoiser,
                              std::span<const LightSum> otherLight) {
    if (denoiser == Denoiser::None ||
        std::ranges::all_of(noisy.mean, [](const LightSum& s) { return s.lux == vec3(0); }))
        return std::move(noisy.mean);
    const BulkVector<LightSum> raw = denoiser == Denoiser::Oidn ? noisy.mean : BulkVector<LightSum>();
    BulkVector<LightSum> light = denoise(std::move(noisy), bake.texels, bake.graph,
                                         {noise, bake.settings.directional && noise != Noise::OfCache, otherLight});
    if (denoiser == Denoiser::Oidn) denoiseLargeCharts(raw, bake.texels, bake.atlas, light);
    return light;
}

// Each group is filtered by itself, so that it stays clean when the others are turned off. The fires' classes decide
// only who flickers, so a plain blur serves them.
TexelLight filteredAndAdded(const BakeContext& bake, Estimates noisy, Noise noise, Denoiser denoiser,
                            const TexelLight& earlier = {}) {
    const Stopwatch clock;
    const int blurs = denoiser == Denoiser::None ? 0 : noise == Noise::OfShadowRays ? 3 : 12;
    TexelLight light{{}, std::move(noisy.fires)};
    if (!light.fires.empty()) light.fires = blurred(std::move(light.fires), bake.graph, blurs);
    parallelFor(earlier.fires.size(), 8192, [&](size_t i) { light.fires[i] += earlier.fires[i]; });
    for (size_t g = 0; g < noisy.groups.size(); ++g) {
        const std::span<const LightSum> other = groupOf(earlier, g);
        BulkVector<LightSum>& sum =
            light.groups.emplace_back(filtered(bake, std::move(noisy.groups[g]), noise, denoiser, other));
        parallelFor(other.size(), 8192, [&](size_t i) {
            sum[i] = {sum[i].lux + other[i].lux, sum[i].moment + other[i].moment};
        });
    }
    bake.statistics.filterSeconds += clock.seconds();
    return light;
}

Denoiser denoiserOf(const BakeContext& bake) {
    return bake.settings.reference ? Denoiser::None : bake.settings.denoiser;
}

Denoiser quickDenoiserOf(const BakeContext& bake) {
    return denoiserOf(bake) == Denoiser::None ? Denoiser::None : Denoiser::Builtin;
}

TexelLight gatherDirectAndFillCache(const BakeContext& bake) {
    const bool cached = bake.sampling.cachePaths > 0;
    Estimates direct = gatherDirect(bake), paths;
    const std::vector<Estimate> mixed = std::move(direct.mixed);
    TexelLight light;
    const auto filter = [&] { light = filterDirect(bake, std::move(direct)); };
    const auto gather = [&] { paths = cached ? gatherForCache(bake) : Estimates(); };
    if (bake.show) {
        filter();
        bake.show(light);
        gather();
        if (cached) bake.show(filteredAndAdded(bake, paths, Noise::OfPaths, Denoiser::Builtin, light));
    } else {
        parallelInvoke(gather, filter);
    }
    if (cached)
        bake.gatherer.setCache(std::make_shared<RadianceCache>(makeCache(bake, std::move(paths), light, mixed)))
            .value();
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

Estimates gatherDirect(const BakeContext& bake) {
    const Sampling& sampling = bake.sampling;
    const auto judge = [&](const Estimates& direct) { return tooNoisy(direct, sampling.error / 2, bake.graph, {}); };
    return runRound(
        bake, {"direct light", {GatherPass::Direct, bake.texels.points, 0, sampling.fewest}, sampling.most, judge});
}

TexelLight filterDirect(const BakeContext& bake, Estimates direct) {
    return filteredAndAdded(bake, std::move(direct), Noise::OfShadowRays, quickDenoiserOf(bake));
}

Estimates gatherForCache(const BakeContext& bake) {
    const uint32_t bounces = bake.sampling.bounces, deeper = bounces == kernel::kMaxBounces ? bounces : bounces - 1;
    return runRound(bake,
                    {"light cache", {GatherPass::Paths, bake.texels.points, 0, bake.sampling.cachePaths, 0, deeper}});
}

RadianceCache makeCache(const BakeContext& bake, Estimates paths, const TexelLight& direct,
                        std::span<const Estimate> mixed) {
    TexelLight light = filteredAndAdded(bake, std::move(paths), Noise::OfCache, Denoiser::Builtin, direct);
    for (size_t g = 0; g < mixed.size(); ++g) {
        parallelFor(mixed[g].mean.size(), 8192, [&](size_t i) { light.groups[g][i].lux += mixed[g].mean[i].lux; });
    }
    RadianceCache cache = buildRadianceCache(bake.scene, bake.flat, bake.atlas.layout, bake.texels, light);
    if (bake.extendCache) bake.extendCache(cache);
    return cache;
}

bool hasBounces(const BakeContext& bake) {
    return bake.sampling.bounces > 0 || kernel::glows(bake.flat.tables.constants);
}

Estimates gatherBounces(const BakeContext& bake, const TexelLight& direct) {
    const Sampling& sampling = bake.sampling;
    const auto showAndJudge = [&](const Estimates& paths) {
        if (bake.show) bake.show(filteredAndAdded(bake, paths, Noise::OfPaths, quickDenoiserOf(bake), direct));
        return tooNoisy(paths, sampling.error, bake.graph, direct);
    };
    const GatherJob job{GatherPass::Paths, bake.texels.points, 0, sampling.fewest, 0, sampling.bounces};
    return runRound(bake, {"bounces", job, sampling.most, showAndJudge});
}

TexelLight addBounces(const BakeContext& bake, Estimates paths, const TexelLight& direct) {
    return filteredAndAdded(bake, std::move(paths), Noise::OfPaths, denoiserOf(bake), direct);
}

// Each doubling is judged by neighbours, whose own samples were judged by theirs.
uint32_t reachOfSampling(const Sampling& sampling) {
    uint32_t links = 0;
    for (uint32_t samples = sampling.fewest; samples < sampling.most; samples *= 2) links += kJudgingLinks;
    return links;
}

TexelLight gatherLight(const BakeContext& bake, const std::function<void()>& lastUseOfCache) {
    TexelLight direct = gatherDirectAndFillCache(bake);
    if (!hasBounces(bake)) {
        lastUseOfCache();
        return direct;
    }
    Estimates paths = gatherBounces(bake, direct);
    TexelLight light;
    parallelInvoke(lastUseOfCache, [&] { light = addBounces(bake, std::move(paths), direct); });
    return light;
}

}  // namespace kiln
