#include "kiln/bake/stage_functions.hpp"

#include "kiln/atlas/density.hpp"
#include "kiln/bake/radiance_cache.hpp"
#include "kiln/filter/denoiser.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

constexpr int kNoiseBlurRounds = 4;

std::span<const LightSum> groupOf(const TexelLight& light, size_t group) {
    return light.groups.empty() ? std::span<const LightSum>() : light.groups[group];
}

// Adaptive sampling's convergence test. It is averaged over neighbours, since a texel that has missed the light so far
// looks both dark and converged. A texel with few neighbours needs less noise, as the denoiser helps it less.
BulkVector<uint8_t> findNoisy(const Estimates& estimates, float error, const WorkSet& work, const TexelLight& earlier) {
    const TexelGraph& graph = work.graph();
    const auto brightnessOf = [&](size_t group, size_t i) {
        const std::span<const LightSum> other = groupOf(earlier, group);
        return kernel::brightnessOf(estimates.groups[group].mean[i].lux + (other.empty() ? vec3(0) : other[i].lux));
    };
    const BulkVector<float> total = tabulate(graph.size(), [&](size_t i) {
        float sum = 0;
        for (size_t group = 0; group < estimates.groups.size(); ++group) sum += brightnessOf(group, i);
        return sum;
    });
    // Texels that were made fine for a shadow's sake give the denoiser more of the same bounced light to average.
    const auto toleranceAt = [&](size_t i) { return std::sqrt(std::clamp(work.texels().info[i].detail, 0.5f, 4.0f)); };
    BulkVector<uint8_t> wanted(graph.size());
    for (size_t judged = 0; judged < estimates.groups.size(); ++judged) {
        const auto lightAndVarianceAt = [&](size_t i) {
            return vec2(glm::mix(brightnessOf(judged, i), total[i], kOtherGroupsWeight),
                        estimates.groups[judged].variance[i]);
        };
        const BulkVector<vec2> around = blurred(tabulate(graph.size(), lightAndVarianceAt), graph, kNoiseBlurRounds);
        parallelFor(graph.size(), 8192, [&](size_t i) {
            const auto neighbours = float(4 - std::count(graph[i].begin(), graph[i].end(), kNone));
            const float allowed =
                error * around[i].x * (1 + neighbours) / 5 * (earlier.groups.empty() ? 1 : toleranceAt(i));
            wanted[i] |= around[i].y > allowed * allowed;
        });
    }
    return wanted;
}

// Bounced light has no more detail where texels are finer, and the denoiser has more of them to average there. So below
// half the size that the scene gets by default, a texel's limit on paths falls with its width. That is the split with
// the least error by area (Neyman allocation), and a square metre still gets more paths. A limit that the user has set
// holds for every texel.
void stopFineTexels(const BakeContext& bake, const Texels& texels, float usualMetres, uint32_t samples,
                    std::span<uint8_t> wanted) {
    if (bake.settings.samples) return;
    const float leastMetres =
        std::numbers::sqrt2_v<float> * float(samples) / float(bake.sampling.maxSamples) * usualMetres / 2;
    parallelFor(wanted.size(), 8192, [&](size_t i) { wanted[i] &= texels.info[i].metres > leastMetres; });
}

BulkVector<LightSum> denoiseGroup(const BakeContext& bake, const WorkSet& work, Estimate noisy, Noise noise,
                                  Denoiser denoiser, std::span<const LightSum> otherLight) {
    if (denoiser == Denoiser::None ||
        std::ranges::all_of(noisy.mean, [](const LightSum& s) { return s.lux == vec3(0); }))
        return std::move(noisy.mean);
    const BulkVector<LightSum> raw = denoiser == Denoiser::Oidn ? noisy.mean : BulkVector<LightSum>();
    BulkVector<LightSum> light = denoise(std::move(noisy), work.texels(), work.graph(),
                                         {noise, bake.settings.directional && noise != Noise::OfCache, otherLight});
    if (denoiser == Denoiser::Oidn) denoiseLargeCharts(raw, work.texels(), work.prepared->atlas, light);
    return light;
}

// Each group is filtered by itself, so that it stays clean when the others are turned off. Fire classes decide only
// which fire's flicker shows, so a plain blur is enough for them.
TexelLight denoiseAndAdd(const BakeContext& bake, const WorkSet& work, Estimates noisy, Noise noise, Denoiser denoiser,
                         const TexelLight& earlier = {}) {
    const int blurs = denoiser == Denoiser::None ? 0 : noise == Noise::OfShadowRays ? 3 : 12;
    TexelLight light{{}, std::move(noisy.fires)};
    if (!light.fires.empty()) light.fires = blurred(std::move(light.fires), work.graph(), blurs);
    parallelFor(earlier.fires.size(), 8192, [&](size_t i) { light.fires[i] += earlier.fires[i]; });
    for (size_t g = 0; g < noisy.groups.size(); ++g) {
        const std::span<const LightSum> other = groupOf(earlier, g);
        BulkVector<LightSum>& sum =
            light.groups.emplace_back(denoiseGroup(bake, work, std::move(noisy.groups[g]), noise, denoiser, other));
        parallelFor(other.size(), 8192, [&](size_t i) {
            sum[i] = {sum[i].lux + other[i].lux, sum[i].moment + other[i].moment};
        });
    }
    return light;
}

Denoiser denoiserOf(const BakeContext& bake) {
    return bake.settings.reference ? Denoiser::None : bake.settings.denoiser;
}

Denoiser quickDenoiserOf(const BakeContext& bake) {
    return denoiserOf(bake) == Denoiser::None ? Denoiser::None : Denoiser::Builtin;
}

bool usesCache(const BakeContext& bake) { return bake.sampling.cachePaths > 0 && hasReceivers(bake.scene); }

bool hasBounces(const BakeContext& bake) {
    return bake.sampling.bounces > 0 || kernel::glows(bake.flat->tables.constants);
}

bool hasAnyLight(const WorkSet& work, const TexelLight& light) {
    for (uint32_t i = 0; i < work.texels().points.size(); ++i) {
        if (light.totalAt(i).lux != vec3(0)) return true;
    }
    return false;
}

BakedLighting pictureOf(const BakeContext& bake, const WorkSet& work, const TexelLight& light) {
    const LightmapLayout& layout = work.prepared->atlas.layout;
    BakedLighting picture{bake.settings, layout, std::vector<LightmapPage>(layout.pageCount)};
    parallelFor(picture.pages.size(), 1, [&](size_t p) {
        picture.pages[p].irradianceLux =
            work.prepared->dilation.makePage(p, [&](uint32_t i) { return light.totalAt(i).lux; });
    });
    return picture;
}

// For a host that shows the bake as it goes.
void offerPicture(const BakeContext& bake, const WorkSet& work, const std::function<BakedLighting()>& make) {
    if (bake.options.onPicture && work.prepared->atlas.layout.pageCount > 0) bake.options.onPicture(make);
}

void offerPicture(const BakeContext& bake, const WorkSet& work, const Estimates& paths, Denoiser denoiser,
                  const TexelLight& direct) {
    offerPicture(bake, work, [&] {
        return pictureOf(bake, work, denoiseAndAdd(bake, work, paths, Noise::OfPaths, denoiser, direct));
    });
}

}  // namespace

Estimates gatherDirect(const BakeContext& bake, const WorkSet& work) {
    const SampleCounts& sampling = bake.sampling;
    return bake.estimate(stages::kDirect, {GatherPass::Direct, work.texels().points, 0, sampling.minSamples},
                         sampling.maxSamples, [&](const Estimates& direct, uint32_t /*samples*/) {
                             return findNoisy(direct, sampling.noiseThreshold / 2, work, {});
                         });
}

TexelLight denoiseDirect(const BakeContext& bake, const WorkSet& work, Estimates direct) {
    TexelLight light = denoiseAndAdd(bake, work, std::move(direct), Noise::OfShadowRays, quickDenoiserOf(bake));
    // Under a sky alone, this picture would be black.
    if (bake.options.onPicture && hasAnyLight(work, light))
        offerPicture(bake, work, [&] { return pictureOf(bake, work, light); });
    return light;
}

Estimates gatherCachePaths(const BakeContext& bake, const WorkSet& work) {
    if (!usesCache(bake)) return {};
    const uint32_t bounces = bake.sampling.bounces, deeper = bounces == kernel::kMaxBounces ? bounces : bounces - 1;
    return bake.estimate(stages::kCachePaths,
                         {GatherPass::Paths, work.texels().points, 0, bake.sampling.cachePaths, 0, deeper});
}

RadianceCache buildCache(const BakeContext& bake, const WorkSet& work, Estimates paths, const TexelLight& direct,
                         std::span<const Estimate> mixed) {
    if (!usesCache(bake)) return {};
    offerPicture(bake, work, paths, Denoiser::Builtin, direct);
    TexelLight light = denoiseAndAdd(bake, work, std::move(paths), Noise::OfCache, Denoiser::Builtin, direct);
    for (size_t g = 0; g < mixed.size(); ++g) {
        parallelFor(mixed[g].mean.size(), 8192, [&](size_t i) { light.groups[g][i].lux += mixed[g].mean[i].lux; });
    }
    RadianceCache cache = buildRadianceCache(bake.scene, *bake.flat, work.prepared->atlas.layout, work.texels(), light);
    if (work.kept) work.kept->addTo(cache);
    return cache;
}

void useCache(const BakeContext& bake, RadianceCache cache) {
    if (!bake.gatherer) return;
    bake.gatherer->setCache(cache.layout.pageSize > 0 ? std::make_shared<RadianceCache>(std::move(cache)) : nullptr)
        .value();
}

Estimates gatherBounces(const BakeContext& bake, const WorkSet& work, const TexelLight& direct) {
    if (!hasBounces(bake)) return {};
    const SampleCounts& sampling = bake.sampling;
    const GatherJob job{GatherPass::Paths, work.texels().points, 0, sampling.minSamples, 0, sampling.bounces};
    const float usualMetres = 1 / automaticDensity(bake.scene, bake.settings.quality);
    return bake.estimate(stages::kBounces, job, sampling.maxSamples, [&](const Estimates& paths, uint32_t samples) {
        offerPicture(bake, work, paths, quickDenoiserOf(bake), direct);
        BulkVector<uint8_t> wanted = findNoisy(paths, sampling.noiseThreshold, work, direct);
        stopFineTexels(bake, work.texels(), usualMetres, samples, wanted);
        return wanted;
    });
}

TexelLight addBounces(const BakeContext& bake, const WorkSet& work, Estimates bounces, TexelLight direct) {
    if (!hasBounces(bake)) return direct;
    return denoiseAndAdd(bake, work, std::move(bounces), Noise::OfPaths, denoiserOf(bake), direct);
}

// Each doubling is judged by neighbours, whose own samples were judged by theirs.
uint32_t reachOfAdaptiveSampling(const SampleCounts& sampling) {
    uint32_t links = 0;
    for (uint32_t samples = sampling.minSamples; samples < sampling.maxSamples; samples *= 2) links += kNoiseBlurRounds;
    return links;
}

}  // namespace kiln
