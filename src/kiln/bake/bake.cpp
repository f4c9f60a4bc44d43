#include "kiln/bake/bake.hpp"

#include "kiln/bake/dilation.hpp"
#include "kiln/bake/estimate.hpp"
#include "kiln/bake/placement.hpp"
#include "kiln/bake/radiance_cache.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/kernel/path.h"
#include "kiln/scene/suspects.hpp"

namespace kiln {
namespace {

uint32_t pathsPerTexel(const BakeSettings& settings) {
    return settings.samples.value_or(settings.quality == Quality::Draft   ? 32
                                     : settings.quality == Quality::Final ? 1024
                                                                          : 256);
}

// Direct light, then a few whole paths to fill the cache, then many short ones that end in it.
std::vector<vec3> gatherLight(const Scene& scene, const TraceScene& flat, const Texels& texels, Gatherer& gatherer,
                              BakedLighting& baked, Progress& progress) {
    const BakeSettings& settings = baked.settings;
    const uint32_t paths = pathsPerTexel(settings), bounces = settings.bounces.value_or(kernel::kMaxBounces);
    uint32_t round = 0;
    const auto addRound = [&](std::vector<vec3> lux, const char* stage, GatherPass pass, uint32_t samples,
                              uint32_t maxBounces) {
        const GatherJob job{pass, texels.points, 0, samples, kernel::combineKeys(settings.seed, round++), maxBounces};
        const Estimate light = estimate(gatherer, job, [&](double fraction) { progress.advance(stage, fraction); });
        for (size_t i = 0; i < lux.size(); ++i) lux[i] += light.mean[i].lux;
        baked.statistics.rays += light.rays;
        return lux;
    };
    const std::vector<vec3> direct =
        addRound(std::vector<vec3>(texels.points.size(), vec3(0)), "direct light", GatherPass::Direct, paths, 0);
    if (!settings.reference && bounces > 0) {
        const std::vector<vec3> rough = addRound(direct, "light cache", GatherPass::Paths, std::max(paths / 16, 2u),
                                                 bounces == kernel::kMaxBounces ? bounces : bounces - 1);
        gatherer.setCache(std::make_shared<RadianceCache>(buildRadianceCache(scene, flat, baked.layout, texels, rough)))
            .value();
    }
    return addRound(direct, "bounces", GatherPass::Paths, paths, bounces);
}

std::vector<LightmapPage> paintPages(const LightmapLayout& layout, const Texels& texels, std::span<const vec3> lux) {
    std::vector<LightmapPage> pages(layout.pageCount, {Image<vec3>(layout.pageSize, layout.pageSize)});
    std::vector<Image<uint8_t>> filled(layout.pageCount, Image<uint8_t>(layout.pageSize, layout.pageSize));
    for (size_t i = 0; i < lux.size(); ++i) {
        const size_t page = texels.indices[i] / layout.texelsPerPage(),
                     pixel = texels.indices[i] % layout.texelsPerPage();
        pages[page].irradianceLux.pixels[pixel] = lux[i];
        filled[page].pixels[pixel] = 1;
    }
    parallelFor(pages.size(), 1, [&](size_t page) { dilate(pages[page].irradianceLux, std::move(filled[page])); });
    return pages;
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
    return {};
}

Result<BakedLighting> bake(const Scene& scene, const BakeSettings& settings, Gatherer& gatherer, Progress& progress) {
    return attempt([&] {
        validate(settings).value();
        validate(scene).value();
        BakedLighting baked{settings};
        if (std::none_of(scene.instances.begin(), scene.instances.end(), std::mem_fn(&Instance::getsLightmap))) {
            progress.warn("nothing gets a lightmap: the scene has no triangles that are still and receive light");
            return baked;
        }
        BakeStatistics& statistics = baked.statistics;
        Stopwatch clock;

        progress.advance("preparing", 0);
        warnOfSuspects(scene, progress);
        TextureCache textures;
        const auto flat = std::make_shared<const TraceScene>(flattenScene(scene, textures, progress));
        textures = {};
        gatherer.load(flat).value();
        statistics.prepareSeconds = clock.lap();

        progress.advance("unwrapping", 0);
        Atlas atlas = buildAtlas(scene, settings, progress).value();
        statistics.unwrapSeconds = clock.lap();

        progress.advance("placing texels", 0);
        const Texels texels = placeTexels(scene, atlas, gatherer.rayQuery());
        baked.layout = std::move(atlas.layout);
        statistics.texels = texels.points.size();
        statistics.prepareSeconds += clock.lap();

        const std::vector<vec3> lux = gatherLight(scene, *flat, texels, gatherer, baked, progress);
        statistics.traceSeconds = clock.lap();

        baked.pages = paintPages(baked.layout, texels, lux);
        statistics.filterSeconds = clock.lap();
        return baked;
    });
}

}  // namespace kiln
