#include "kiln/bake/pages.hpp"

#include "kiln/baked/direction.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

Rgba8 toBytes(vec4 shares) { return glm::clamp(shares, 0.0f, 1.0f) * 255.0f + 0.5f; }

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

}  // namespace

void paintPages(const BakeContext& bake, const PagePainter& painter, std::span<const SeamSample> seams,
                std::span<const MaskedLight> masks, PointValues values, BakedLighting& baked) {
    if (bake.flat.groups.size() > 1) baked.groups = bake.flat.groups;
    baked.fires = bake.flat.fires.ids();
    for (const MaskedLight& mask : masks) baked.shadowMaskChannels[bake.flat.lightSources[mask.light]] = mask.channel;
    baked.pages.resize(bake.atlas.layout.pageCount);
    if (baked.pages.empty()) return;

    const Stopwatch clock;
    bake.progress.advance("stitching", 0);
    TexelLight& light = values.light;
    for (BulkVector<LightSum>& group : light.groups) stitchSeams(seams, group, bake.settings.directional);
    parallelFor(baked.pages.size(), 1, [&](size_t p) {
        LightmapPage& page = baked.pages[p];
        const auto directionOf = [&](uint32_t i) {
            const LightSum total = light.totalAt(i);
            return packDirection(total.moment, kernel::brightnessOf(total.lux));
        };
        page.irradianceLux = painter.paint(p, [&](uint32_t i) { return light.totalAt(i).lux; });
        if (bake.settings.directional) page.direction = painter.paint(p, directionOf);
        if (!values.occlusion.empty())
            page.occlusion = painter.paint(p, [&](uint32_t i) { return toBytes(vec4(vec3(values.occlusion[i]), 1)); });
        if (!masks.empty())
            page.shadowMask = painter.paint(p, [&](uint32_t i) { return toBytes(values.shadowMask[i]); });
    });
    if (!baked.groups.empty()) paintGroups(bake, painter, light, baked);
    bake.statistics.filterSeconds += clock.seconds();
}

}  // namespace kiln
