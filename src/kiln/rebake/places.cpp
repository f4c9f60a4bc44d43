#include "kiln/rebake/places.hpp"

#include "kiln/atlas/completion.hpp"
#include "kiln/atlas/density.hpp"
#include "kiln/atlas/recovery.hpp"
#include "kiln/core/stopwatch.hpp"

namespace kiln {
namespace {

// These ways of laying out choose their own places, which stay the same only for as long as the geometry lets them.
std::vector<bool> findChartsInOldPlaces(const Atlas& atlas, const Atlas& old) {
    constexpr float kRoundingTexels = 0.01f;
    std::map<uint32_t, const ReceiverLayout*> before;
    for (const ReceiverLayout& receiver : old.layout.receivers) before[receiver.instance] = &receiver;
    std::set<uint32_t> kept;
    for (const ReceiverLayout& receiver : atlas.layout.receivers) {
        const auto found = before.find(receiver.instance);
        bool same = old.layout.pageSize == atlas.layout.pageSize && found != before.end() &&
                    found->second->pages == receiver.pages;
        for (size_t corner = 0; same && corner < 3 * receiver.pages.size(); ++corner) {
            const vec2 gap =
                receiver.triangleUvs(corner / 3)[corner % 3] - found->second->triangleUvs(corner / 3)[corner % 3];
            same = glm::length(gap) * float(atlas.layout.pageSize) < kRoundingTexels;
        }
        if (same) kept.insert(receiver.instance);
    }
    std::vector<bool> charts;
    for (const PlacedChart& chart : atlas.charts) charts.push_back(kept.contains(chart.instance));
    return charts;
}

// Of the charts that are `starved`. Visibility is judged by samples, so it is also asked in the old scene: what the
// edit has not touched gets the same answer there, and keeps its place.
std::vector<uint32_t> findUncovered(std::vector<uint32_t> starved, Groundwork& work, const Atlas& atlas,
                                    float texelMetres, const EarlierBake& earlier, const Edit& edit,
                                    TextureCache& textures) {
    const Scene& scene = work.scene;
    const auto isUnchanged = [&](uint32_t c) {
        return edit.unchanged.contains(scene.instances[atlas.charts[c].instance].id.object);
    };
    const std::optional<Contrast> contrast = contrastOfGeometry(scene, earlier.scene, edit);
    if (!contrast || std::ranges::none_of(starved, isUnchanged)) {
        std::erase_if(starved, isUnchanged);
        return starved;
    }
    Progress silent;
    work.gatherer
        .load(
            std::make_shared<const TraceScene>(flattenScene(contrast->before, textures, silent, {}, work.flat->origin)))
        .value();
    std::erase_if(starved, [&](uint32_t c) {
        const PlacedChart& placed = atlas.charts[c];
        return isUnchanged(c) &&
               pieceOf(*placed.chart, placed.instance, scene, work.gatherer.rayQuery(), texelMetres).side !=
                   VisibleSide::None;
    });
    work.gatherer.load(work.flat).value();
    return starved;
}

}  // namespace

std::optional<std::vector<bool>> loadAndKeepPlaces(Groundwork& work, const EarlierBake& earlier, const Edit& edit,
                                                   TextureCache& textures) {
    const Scene& scene = work.scene;
    const AtlasSettings& settings = work.baked.settings.atlas;
    work.load({.textures = &textures});
    const Stopwatch clock;
    work.progress.advance("unwrapping", 0);
    const float texelMetres = 1 / plannedDensity(scene, work.baked.settings);
    std::vector<Unwrapped> meshes = unwrapMeshes(scene, work.gatherer.rayQuery(), texelMetres);
    Atlas atlas = recoverAtlas(meshes, scene, earlier.scene, earlier.lighting.layout, edit.predecessors);
    std::vector<bool> kept(atlas.charts.size(), true);
    if (settings.keepUvs || settings.shareMeshes) {
        work.unwrap();
        if (work.atlas.layout.pageCount < atlas.layout.pageCount) return std::nullopt;
        kept = findChartsInOldPlaces(work.atlas, atlas);
    } else {
        const std::vector<uint32_t> uncovered =
            findUncovered(findSides(atlas, scene, work.gatherer.rayQuery(), texelMetres), work, atlas, texelMetres,
                          earlier, edit, textures);
        const float share = completeAtlas(atlas, uncovered, std::move(meshes), scene, work.gatherer.rayQuery(),
                                          texelMetres, settings.pageSize ? 1 : kMaxPages);
        if (share == 0) {
            work.unwrap();
            return std::nullopt;
        }
        if (share < 1)
            work.progress.warn(
                fmt::format("the page is full, so what is new has {:.0f}% of the others' texels a metre", 100 * share));
        for (const uint32_t chart : uncovered) kept[chart] = false;
        work.atlas = std::move(atlas);
        work.baked.statistics.unwrapSeconds += clock.seconds();
    }
    kept.resize(work.atlas.charts.size(), false);
    for (size_t c = 0; c < kept.size(); ++c)
        kept[c] = kept[c] && edit.unchanged.contains(scene.instances[work.atlas.charts[c].instance].id.object);
    if (std::ranges::count(kept, true) == 0) return std::nullopt;
    return kept;
}

}  // namespace kiln
