#include "kiln/bake/bake.hpp"

#include "kiln/bake/groundwork.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

BakedLighting pictureOf(const BakeContext& bake, const PagePainter& painter, const TexelLight& light) {
    BakedLighting picture{bake.settings, bake.atlas.layout, std::vector<LightmapPage>(bake.atlas.layout.pageCount)};
    parallelFor(picture.pages.size(), 1, [&](size_t p) {
        picture.pages[p].irradianceLux = painter.paint(p, [&](uint32_t i) { return light.totalAt(i).lux; });
    });
    return picture;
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
        Groundwork work(scene, settings, gatherer, progress);
        work.load(options);
        work.unwrap();
        work.placeTexels();
        BakeContext context = work.context();
        if (options.onPicture)
            context.show = [&](const TexelLight& light) { options.onPicture(pictureOf(context, work.painter, light)); };
        const auto lightProbes = [&] {
            work.placeProbes();
            ProbeGrid& grid = work.baked.probes;
            finishProbes(context, gatherProbes(context, grid, [](uint32_t) { return true; }), work.backstage, grid);
            gatherer.setCache(nullptr).value();
        };
        PointValues values;
        BulkVector<SeamSample> seams;
        // The CPU has little to do while a GPU gathers.
        parallelInvoke(
            [&] { hasReceivers(scene) ? void(values.light = gatherLight(context, lightProbes)) : lightProbes(); },
            [&] { seams = work.findSeams(); });
        values.occlusion = filterContactOcclusion(context, gatherContactOcclusion(context));
        const std::vector<MaskedLight> masks = planShadowMask(context);
        values.shadowMask = gatherShadowMask(context, masks);
        paintPages(context, work.painter, seams, masks, std::move(values), work.baked);
        return work.takeResult();
    });
}

}  // namespace kiln
