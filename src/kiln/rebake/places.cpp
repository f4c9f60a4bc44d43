#include "kiln/rebake/places.hpp"

#include "kiln/atlas/arrangement.hpp"
#include "kiln/atlas/completion.hpp"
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

std::vector<uint32_t> those(std::span<const uint32_t> charts, const std::function<bool(uint32_t)>& passes) {
    std::vector<uint8_t> passed(charts.size());
    parallelFor(charts.size(), 4, [&](size_t c) { passed[c] = passes(charts[c]); });
    std::vector<uint32_t> chosen;
    for (size_t c = 0; c < charts.size(); ++c) {
        if (passed[c]) chosen.push_back(charts[c]);
    }
    return chosen;
}

// Visibility is judged by samples, so it is asked in both scenes: what the edit has not touched gets one answer twice.
std::vector<uint32_t> findUncovered(Groundwork& work, const Atlas& atlas, const EarlierBake& earlier, const Edit& edit,
                                    TextureCache& textures) {
    const Scene& scene = work.scene;
    const std::optional<Contrast> contrast = contrastOfGeometry(scene, earlier.scene, edit);

    const auto hasMoved = [&](uint32_t c) {
        return !edit.unchanged.contains(scene.instances[atlas.charts[c].instance].id.object);
    };
    const std::vector<uint32_t> showing = those(findStarvedCharts(atlas, scene), [&](uint32_t c) {
        return (contrast || hasMoved(c)) && !isHidden(atlas, c, scene, work.gatherer.rayQuery());
    });
    if (std::ranges::all_of(showing, hasMoved)) return showing;
    Progress silent;
    work.gatherer
        .load(std::make_shared<const TraceScene>(
            flattenScene(contrast.value().before, textures, silent, {}, work.flat->origin)))
        .value();
    std::vector<uint32_t> uncovered =
        those(showing, [&](uint32_t c) { return hasMoved(c) || isHidden(atlas, c, scene, work.gatherer.rayQuery()); });
    work.gatherer.load(work.flat).value();
    return uncovered;
}

}  // namespace

std::optional<std::vector<bool>> loadAndKeepPlaces(Groundwork& work, const EarlierBake& earlier, const Edit& edit,
                                                   TextureCache& textures) {
    const Scene& scene = work.scene;
    const AtlasSettings& settings = work.baked.settings.atlas;
    work.load({.textures = &textures});
    const Stopwatch clock;
    work.progress.advance("unwrapping", 0);
    Atlas atlas = recoverAtlas(scene, earlier.scene, earlier.lighting.layout, edit.predecessors);
    std::vector<bool> kept(atlas.charts.size(), true);
    if (settings.keepUvs || settings.shareMeshes) {
        work.unwrap();
        if (work.atlas.layout.pageCount < atlas.layout.pageCount) return std::nullopt;
        kept = findChartsInOldPlaces(work.atlas, atlas);
    } else {
        const std::vector<uint32_t> uncovered = findUncovered(work, atlas, earlier, edit, textures);
        if (!completeAtlas(atlas, uncovered, scene, work.gatherer.rayQuery(), settings.pageSize ? 1 : kMaxPages)) {
            work.unwrap();
            return std::nullopt;
        }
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
