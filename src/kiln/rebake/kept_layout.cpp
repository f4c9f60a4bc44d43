#include "kiln/rebake/kept_layout.hpp"

#include "kiln/atlas/recovery.hpp"
#include "kiln/atlas/rectangles.hpp"
#include "kiln/bake/flatten.hpp"

namespace kiln {
namespace {

constexpr const char* kNoPlace = "nothing could keep its place on the pages";

// With kept UVs, a chart is kept only if it lands where it was.
KeptLayout keepWhatIsUnmoved(const BakeContext& bake, const OldLayout& old) {
    KeptLayout kept{unwrap(bake)};
    const std::vector<bool> unmoved = old.findUnmoved(kept.atlas, bake.scene);
    for (size_t c = 0; c < unmoved.size(); ++c)
        kept.oldCharts.push_back(unmoved[c] ? std::optional(kept.atlas.charts[c]) : std::nullopt);
    return kept;
}

// Only packing tells what density fits a page, and a page that is still full has no room for more.
bool leavesPageTooEmpty(Rectangles& rectangles, const LightmapLayout& old) {
    constexpr float kToleratedRatio = 1.1f;
    return packOnOnePage(rectangles, old.pageSize, old.plan.texelsPerMetre).texelsPerMetre >
           kToleratedRatio * old.texelsPerMetre;
}

KeptLayout repack(const BakeContext& bake, const OldLayout& old) {
    const AtlasSettings& settings = bake.settings.atlas;
    ChartSet charts = makeCharts(bake.scene, bake.settings, bake.geometry(), old.layout.plan);
    Rectangles rectangles(charts, bake.scene, settings);
    if (charts.plan.texelsPerMetre != old.layout.plan.texelsPerMetre ||
        (settings.pageSize && leavesPageTooEmpty(rectangles, old.layout)))
        return {unwrap(bake), {}, "the scene's size now calls for another density"};

    const std::vector<ChartInstance> pieces = rectangles.layOut(old.layout.texelsPerMetre);
    std::vector<std::optional<PackedRect>> rects = old.find(charts, bake.scene, rectangles.placesWithin());
    const std::vector<std::optional<PackedRect>> places = rectangles.gather(rects);

    // A uniform density promises stable UVs, so it takes a new page where another would take a larger one.
    std::optional<Packing> packing =
        packAroundOld(pieces, places, old.layout, settings, isAdaptive(settings) ? old.layout.pageCount : kMaxPages);
    if (!packing) packing = repackWithOldSizes(pieces, places, old.layout, settings);
    if (!packing) return {unwrap(bake), {}, "its pages have no room for what is new"};
    OldCharts oldCharts(rects.size());
    for (size_t p = 0; p < rects.size(); ++p) {
        if (rects[p]) oldCharts[p] = placedChart(charts.pieces[p], *rects[p]);
    }
    return {rectangles.assemble(std::move(charts), std::move(*packing)), std::move(oldCharts)};
}

// A double-sided chart that has no copy of its back may now be lit from its other side. Visibility is sampled, so it is
// tested again in the old scene, where what the edit has not touched gets the same answer.
void dropTurnedCharts(const BakeContext& bake, const EarlierBake& earlier, const Edit& edit, KeptLayout& kept) {
    const Scene& scene = bake.scene;
    const AtlasSettings& settings = bake.settings.atlas;
    const BulkVector<uint32_t> asked = indicesWhere(kept.oldCharts.size(), [&](size_t c) {
        const Instance& instance = scene.instances[kept.atlas.charts[c].instance];
        return kept.oldCharts[c] && instance.material && instance.material->doubleSided && !settings.keepUvs &&
               !mayCopyBack(instance, settings) && kept.atlas.charts[c].mesh == instance.mesh.get();
    });
    const std::optional<ScenePair> pair = pairOfGeometry(scene, earlier.scene, edit);
    if (!pair || asked.empty()) return;
    const GeometryIndex before(flattenScene(pair->before, bake.options.textures, {}, bake.flat->origin));
    parallelFor(asked.size(), 4, [&](size_t k) {
        const PlacedChart& placed = kept.atlas.charts[asked[k]];
        const VisibleSide side =
            measureChart(*placed.chart, placed.instance, scene, before, 1 / kept.atlas.layout.plan.texelsPerMetre).side;
        if (side != placed.side) kept.oldCharts[asked[k]].reset();
    });
}

}  // namespace

KeptLayout keepLayout(const BakeContext& bake, const EarlierBake& earlier, const Edit& edit) {
    const AtlasSettings& settings = bake.settings.atlas;
    const OldLayout old(earlier.stored, earlier.lighting.layout, edit.predecessors);
    KeptLayout kept = settings.keepUvs ? keepWhatIsUnmoved(bake, old) : repack(bake, old);
    for (size_t c = 0; c < kept.oldCharts.size(); ++c) {
        if (!edit.unchanged.contains(bake.scene.instances[kept.atlas.charts[c].instance].id.object))
            kept.oldCharts[c].reset();
    }
    dropTurnedCharts(bake, earlier, edit, kept);
    if (!kept.obstacle && std::ranges::none_of(kept.oldCharts, [](const auto& chart) { return chart.has_value(); }))
        kept.obstacle = kNoPlace;
    return kept;
}

}  // namespace kiln
