#include "kiln/bake/stage_functions.hpp"

#include "kiln/bake/flatten.hpp"
#include "kiln/bake/plan.hpp"
#include "kiln/filter/denoiser.hpp"
#include "kiln/probes/probe_placement.hpp"
#include "kiln/scene/suspects.hpp"
#include "kiln/texels/placement.hpp"

namespace kiln {

std::shared_ptr<TraceScene> validateAndFlatten(const BakeRequest& request) {
    const auto& [scene, settings, options, gatherer, progress] = request;
    validate(settings).value();
    validate(scene).value();
    layOutProbes(scene, settings.probeSpacingMetres).value();
    if (scene.reflectionMarkers.size() > BakedReflections::kMaxProbes && settings.reflections != 0u)
        refuse("{} nodes are tagged kiln_reflection, and the limit is {}", scene.reflectionMarkers.size(),
               BakedReflections::kMaxProbes);
    if (gatherer) checkDeviceFits(*gatherer, estimateSize(scene, settings)).value();
    return flattenScene(scene, options.textures, options.leftOut);
}

Portals findPortals(const BakeContext& bake) {
    return usesPortals(bake.scene, bake.settings) ? findPortals(bake.geometry()) : Portals();
}

void loadOnDevice(const BakeRequest& request, const std::shared_ptr<TraceScene>& flat, const Portals& portals) {
    installPortals(portals, flat->tables);
    if (request.gatherer) request.gatherer->load(flat).value();
}

void checkScene(const BakeContext& bake) {
    if (bake.settings.denoiser == Denoiser::Oidn) loadOidn().value();
    if (!hasReceivers(bake.scene))
        bake.progress.warn("nothing gets a lightmap: the scene has no triangles that are still and receive light");
    for (const std::string& assumption : bake.scene.assumptions) bake.progress.note(assumption);
    warnOfSuspects(bake.scene, bake.progress);
    warnOfSealedLights(bake.scene, bake.geometry(), bake.progress);
}

Atlas unwrap(const BakeContext& bake) {
    if (!hasReceivers(bake.scene)) return {};
    return buildAtlas(bake.scene, bake.settings, bake.geometry(), bake.progress).value();
}

PreparedBake placePoints(const BakeContext& bake, Atlas atlas) {
    const GeometryIndex& geometry = bake.geometry();
    Texels texels;
    TexelGraph graph;
    Dilation dilation;
    PlacedProbes probes;
    parallelInvoke(
        [&] {
            probes = placeProbes(
                refineProbes(layOutProbes(bake.scene, bake.settings.probeSpacingMetres).value(), geometry), geometry);
        },
        [&] {
            texels = placeTexels(bake.scene, atlas, geometry);
            parallelInvoke(
                [&] { dilation = dilate(texels, atlas.layout); },
                [&] { graph = bake.settings.reference ? TexelGraph() : linkTexels(texels, atlas, geometry); });
        });
    std::vector<MaskedLight> masks = assignMaskChannels(bake, texels);
    return {std::move(atlas),    std::move(texels), std::move(graph),
            std::move(dilation), std::move(probes), std::move(masks)};
}

BulkVector<SeamSample> findSeams(const BakeContext& bake, const WorkSet& work) {
    if (bake.settings.reference || work.texels().points.empty()) return {};
    BulkVector<SeamSample> seams = findSeams(bake.scene, work.prepared->atlas, work.prepared->texels, bake.geometry());
    if (!work.subset) return seams;
    const auto isGathered = [&](uint32_t point) { return slotIn(work.subset->members, point) != kNone; };
    std::erase_if(seams, [&](const SeamSample& seam) {
        return std::ranges::none_of(seam[0].points, isGathered) && std::ranges::none_of(seam[1].points, isGathered);
    });
    return seams;
}

}  // namespace kiln
