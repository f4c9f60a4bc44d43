#include "kiln/bake/stage_functions.hpp"

#include "kiln/baked/direction.hpp"
#include "kiln/core/hash.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

Rgba8 toUnorm8(vec4 value) { return glm::clamp(value, 0.0f, 1.0f) * 255.0f + 0.5f; }

LightmapPage makePage(const BakeContext& bake, const PreparedBake& prepared, size_t number, const GatheredLight& light,
                      std::span<const FireShares> fires) {
    const Dilation& dilation = prepared.dilation;
    const auto mapOf = [&](auto pixelOf) { return dilation.makePage(number, pixelOf); };
    LightmapPage page{mapOf([&](uint32_t i) { return light.texels.totalAt(i).lux; })};
    for (const BulkVector<LightSum>& group : light.texels.groups) {
        if (light.texels.groups.size() > 1) page.groupLux.push_back(mapOf([&](uint32_t i) { return group[i].lux; }));
    }
    if (bake.settings.directional) {
        page.direction = mapOf([&](uint32_t i) {
            const LightSum total = light.texels.totalAt(i);
            return packDirection(total.moment, kernel::brightnessOf(total.lux));
        });
    }
    if (!light.occlusion.empty())
        page.occlusion = mapOf([&](uint32_t i) { return toUnorm8(vec4(vec3(light.occlusion[i]), 1)); });
    if (!light.shadowMask.empty()) page.shadowMask = mapOf([&](uint32_t i) { return toUnorm8(light.shadowMask[i]); });
    if (!fires.empty()) {
        page.fireShares = mapOf([&](uint32_t i) { return fires[i].shares; });
        page.fireNumbers = mapOf([&](uint32_t i) { return fires[i].numbers; });
    }
    page.used = {dilation.pageSize, dilation.pageSize};
    const uint32_t* charts = &prepared.texels.chartAt[number * page.used.pixels.size()];
    for (size_t i = 0; i < page.used.pixels.size(); ++i) page.used.pixels[i] = charts[i] != kNone;
    return page;
}

}  // namespace

BakedLighting finishLighting(const BakeContext& bake, const WorkSet& work, GatheredLight light,
                             const Estimates& noisyOcclusion, std::span<const SeamSample> seams) {
    const PreparedBake& prepared = *work.prepared;
    const TraceScene& flat = *bake.flat;
    light.occlusion = denoiseOcclusion(bake, work, noisyOcclusion);
    if (work.kept) light = work.kept->mergeWith(std::move(light));
    for (BulkVector<LightSum>& group : light.texels.groups) stitchSeams(seams, group, bake.settings.directional);
    const BulkVector<FireShares> fires = tabulate(light.texels.fires.size(), [&](size_t i) {
        return flat.fires.strongestAt(prepared.texels.points[i].position, light.texels.fires[i]);
    });

    BakedLighting baked{.settings = bake.settings,
                        .layout = prepared.atlas.layout,
                        .pages = std::vector<LightmapPage>(prepared.atlas.layout.pageCount),
                        .probes = finishProbes(prepared.probes, std::move(light.probes), flat, bake.progress),
                        .groups = flat.groups.size() > 1 ? flat.groups : std::vector<std::string>(),
                        .fires = flat.fires.ids(),
                        // With objects left out, the light is not the scene's, so no rebake may keep it.
                        .provenance = {bake.options.leftOut.empty() ? sourceHash() : 0}};
    for (const MaskedLight& mask : prepared.masks)
        baked.shadowMaskChannels[flat.lightSources[mask.light]] = mask.channel;
    parallelFor(baked.pages.size(), 1, [&](size_t p) { baked.pages[p] = makePage(bake, prepared, p, light, fires); });
    if (work.kept) work.kept->restore(baked);
    return baked;
}

}  // namespace kiln
