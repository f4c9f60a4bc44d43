#include "kiln/atlas/atlas.hpp"

#include <map>

#include "kiln/atlas/assembly.hpp"
#include "kiln/atlas/rectangles.hpp"

namespace kiln {
namespace {

void warnOfFlippedCharts(const Scene& scene, std::span<const ChartInstance> pieces, Progress& progress) {
    constexpr float kNoticeableFraction = 0.1f;
    std::map<std::string, vec2> flippedAndAll;
    for (const ChartInstance& piece : pieces) {
        const float area = piece.side == VisibleSide::None ? 0 : piece.sizeMetres.x * piece.sizeMetres.y;
        flippedAndAll[scene.instances[piece.instance].mesh->name] +=
            vec2(piece.side == VisibleSide::Back ? area : 0, area);
    }
    for (const auto& [name, areas] : flippedAndAll) {
        if (areas.x <= kNoticeableFraction * areas.y) continue;
        progress.warn(
            fmt::format("mesh '{}' has flipped faces: {:.0f}% of it shows only its back, which is lit instead", name,
                        100 * areas.x / areas.y));
    }
}

void warnOfShrunkenCharts(const Scene& scene, std::span<const ChartInstance> pieces, const Packing& packing,
                          Progress& progress) {
    uint32_t warned = kNone;
    for (const ChartInstance& piece : pieces) {
        const float texels = piece.longestSide() * packing.texelsPerMetre;
        if (texels <= 1.1f * float(packing.pageSize) || piece.side == VisibleSide::None || piece.instance == warned)
            continue;
        warned = piece.instance;
        progress.warn(fmt::format("'{}' has a surface {:.0f} texels long, which is shrunk to fit a page of {}",
                                  scene.instances[warned].name, texels, packing.pageSize));
    }
}

}  // namespace

Atlas packAtlas(ChartSet charts, const Scene& scene, const AtlasSettings& settings, Progress& progress) {
    const float density = charts.plan.texelsPerMetre;
    warnOfFlippedCharts(scene, charts.pieces, progress);
    Rectangles rectangles(charts, scene, settings);
    Packing packing = settings.pageSize ? packOnOnePage(rectangles, *settings.pageSize, density)
                                        : packAtDensity(rectangles.layOut(density), density, settings.maxPageSize);
    if (!settings.pageSize) warnOfShrunkenCharts(scene, charts.pieces, packing, progress);
    return rectangles.assemble(std::move(charts), std::move(packing));
}

Result<Atlas> buildAtlas(const Scene& scene, const BakeSettings& settings, const GeometryIndex& geometry,
                         Progress& progress) {
    return attempt([&] {
        if (settings.atlas.keepUvs) return atlasFromOwnUvs(scene, settings);
        return packAtlas(makeCharts(scene, settings, geometry), scene, settings.atlas, progress);
    });
}

}  // namespace kiln
