#include "kiln/bake/bake.hpp"

#include "kiln/bake/neural_denoiser.hpp"
#include "kiln/bake/occlusion_maps.hpp"
#include "kiln/bake/page_painter.hpp"
#include "kiln/bake/placement.hpp"
#include "kiln/bake/plan.hpp"
#include "kiln/bake/probe_baker.hpp"
#include "kiln/bake/probe_grid.hpp"
#include "kiln/bake/sealed_lights.hpp"
#include "kiln/bake/seams.hpp"
#include "kiln/baked/direction.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/kernel/path.h"
#include "kiln/scene/suspects.hpp"

namespace kiln {
namespace {

Rgba8 toBytes(vec4 shares) { return glm::clamp(shares, 0.0f, 1.0f) * 255.0f + 0.5f; }

std::shared_ptr<const TraceScene> prepare(const Scene& scene, Gatherer& gatherer, Progress& progress,
                                          const BakeOptions& options) {
    warnOfSuspects(scene, progress);
    TextureCache own;
    auto flat = std::make_shared<const TraceScene>(
        flattenScene(scene, options.textures ? *options.textures : own, progress, options.leftOut));
    own = {};
    gatherer.load(flat).value();
    warnOfSealedLights(scene, gatherer.rayQuery(), progress);
    return flat;
}

BakedLighting pictureOf(const BakeContext& bake, const PagePainter& painter, const TexelLight& light) {
    BakedLighting picture{bake.settings, bake.atlas.layout, std::vector<LightmapPage>(bake.atlas.layout.pageCount)};
    parallelFor(picture.pages.size(), 1, [&](size_t p) {
        picture.pages[p].irradianceLux = painter.paint(p, [&](uint32_t i) { return light.totalAt(i).lux; });
    });
    return picture;
}

void paintGroups(const BakeContext& bake, const PagePainter& painter, const TexelLight& light, BakedLighting& baked) {
    BulkVector<FireShares> fires(light.fires.size());
    parallelFor(fires.size(), 1024, [&](size_t i) {
        fires[i] = bake.flat.fires.strongestAt(bake.texels.points[i].position, light.fires[i]);
    });
    parallelFor(baked.pages.size(), 1, [&](size_t p) {
        LightmapPage& page = baked.pages[p];
        for (const BulkVector<LightSum>& group : light.groups)
            page.groupLux.push_back(painter.paint(p, [&](uint32_t i) { return group[i].lux; }));
        if (baked.fires.empty()) return;
        page.fireShares = painter.paint(p, [&](uint32_t i) { return fires[i].shares; });
        page.fireNumbers = painter.paint(p, [&](uint32_t i) { return fires[i].numbers; });
    });
}

void finishPages(const BakeContext& bake, const PagePainter& painter, std::span<const SeamSample> seams,
                 TexelLight& light, BakedLighting& baked) {
    const BakeSettings& settings = bake.settings;
    const std::optional<float> reach = settings.contactOcclusionMetres;
    const BulkVector<float> occlusion = reach ? gatherContactOcclusion(bake, *reach) : BulkVector<float>();
    const ShadowMask mask = gatherShadowMask(bake);
    baked.shadowMaskChannels = mask.channels;

    const Stopwatch clock;
    bake.progress.advance("stitching", 0);
    for (BulkVector<LightSum>& group : light.groups) stitchSeams(seams, group, settings.directional);
    baked.pages.resize(bake.atlas.layout.pageCount);
    parallelFor(baked.pages.size(), 1, [&](size_t p) {
        LightmapPage& page = baked.pages[p];
        const auto directionOf = [&](uint32_t i) {
            const LightSum total = light.totalAt(i);
            return packDirection(total.moment, kernel::brightnessOf(total.lux));
        };
        page.irradianceLux = painter.paint(p, [&](uint32_t i) { return light.totalAt(i).lux; });
        if (settings.directional) page.direction = painter.paint(p, directionOf);
        if (reach) page.occlusion = painter.paint(p, [&](uint32_t i) { return toBytes(vec4(vec3(occlusion[i]), 1)); });
        if (!mask.channels.empty())
            page.shadowMask = painter.paint(p, [&](uint32_t i) { return toBytes(mask.visibility[i]); });
    });
    if (!baked.groups.empty()) paintGroups(bake, painter, light, baked);
    bake.statistics.filterSeconds += clock.seconds();
}

}  // namespace

Status validate(const BakeSettings& settings) {
    const AtlasSettings& atlas = settings.atlas;
    for (const int size : {atlas.pageSize.value_or(1), atlas.maxPageSize}) {
        if (size < 1 || size > kMaxImageSide)
            return fail("a page must be 1 to {} texels a side, not {}", kMaxImageSide, size);
    }
    if (atlas.texelsPerMetre && !(*atlas.texelsPerMetre > 0 && std::isfinite(*atlas.texelsPerMetre))) {
        return fail("texels a metre must be a positive number, not {}", *atlas.texelsPerMetre);
    }
    if (atlas.pageSize && atlas.texelsPerMetre) return fail("give a page size or texels a metre, not both");
    if (atlas.keepUvs && atlas.shareMeshes) return fail("UVs can be kept, or meshes shared, but not both");
    if (settings.samples && (*settings.samples < 1 || *settings.samples > BakeSettings::kMaxSamples)) {
        return fail("samples must be 1 to {}, not {}", BakeSettings::kMaxSamples, *settings.samples);
    }
    if (settings.bounces.value_or(0) > kernel::kMaxBounces) {
        return fail("bounces must be 0 to {}, not {}", kernel::kMaxBounces, settings.bounces.value_or(0));
    }
    if (!(settings.contactOcclusionMetres.value_or(1) > 0)) return fail("contact occlusion needs a distance above 0");
    if (const float spacing = settings.probeSpacingMetres.value_or(0); !(spacing >= 0) || std::isinf(spacing))
        return fail("probe spacing must be a distance, or 0 for no probes, not {}", spacing);
    if (settings.reference && settings.denoiser == Denoiser::Oidn) return fail("a reference bake has no denoiser");
    return {};
}

Result<BakedLighting> bake(const Scene& scene, const BakeSettings& settings, Gatherer& gatherer, Progress& progress,
                           const BakeOptions& options) {
    return attempt([&] {
        validate(settings).value();
        validate(scene).value();
        if (settings.denoiser == Denoiser::Oidn) loadNeuralDenoiser().value();
        checkDeviceFits(gatherer, estimateSize(scene, settings)).value();
        BakedLighting baked{.settings = settings, .probes = layOutProbes(scene, settings.probeSpacingMetres).value()};
        BakeStatistics& statistics = baked.statistics;
        const bool lightmaps = hasReceivers(scene);
        if (!lightmaps)
            progress.warn("nothing gets a lightmap: the scene has no triangles that are still and receive light");
        Stopwatch clock;

        progress.advance("preparing", 0);
        const std::shared_ptr<const TraceScene> flat = prepare(scene, gatherer, progress, options);
        const RayQuery& rays = gatherer.rayQuery();
        if (flat->groups.size() > 1) baked.groups = flat->groups;
        baked.fires = flat->fires.ids();
        statistics.prepareSeconds = clock.lap();

        progress.advance("unwrapping", 0);
        Atlas atlas = lightmaps ? buildAtlas(scene, settings, rays, progress).value() : Atlas();
        statistics.unwrapSeconds = clock.lap();

        progress.advance("placing texels", 0);
        const Texels texels = placeTexels(scene, atlas, rays);
        TexelGraph graph;
        PagePainter painter;
        parallelInvoke(
            [&] {
                painter = {texels, atlas.layout};
            },
            [&] { graph = settings.reference ? TexelGraph() : linkTexels(texels, atlas, rays); });
        statistics.texels = texels.points.size();
        statistics.prepareSeconds += clock.lap();

        BakeContext context{scene,    settings,  samplingOf(settings), *flat, atlas, texels, graph, gatherer,
                            progress, statistics};
        if (options.onPicture)
            context.show = [&](const TexelLight& light) { options.onPicture(pictureOf(context, painter, light)); };
        const auto lightProbes = [&] {
            bakeProbes(context, baked.probes);
            gatherer.setCache(nullptr).value();
        };
        TexelLight light;
        BulkVector<SeamSample> seams;
        if (!lightmaps) lightProbes();
        // The CPU has little to do while a GPU gathers.
        if (lightmaps)
            parallelInvoke([&] { light = gatherLight(context, lightProbes); },
                           [&] {
                               if (!settings.reference) seams = findSeams(scene, atlas, texels, rays);
                           });
        if (lightmaps) finishPages(context, painter, seams, light, baked);
        baked.layout = std::move(atlas.layout);
        return baked;
    });
}

}  // namespace kiln
