#include "kiln/rebake/rebake.hpp"

#include "kiln/bake/patch.hpp"
#include "kiln/kernel/path.h"
#include "kiln/rebake/influence.hpp"
#include "kiln/rebake/places.hpp"

namespace kiln {
namespace {

// New light fades into the old over this many texels, which also gives the denoiser its neighbours.
constexpr uint32_t kFadeLinks = 6;

auto tied(const AtlasSettings& s) {
    return std::tie(s.pageSize, s.texelsPerMetre, s.maxPageSize, s.keepUvs, s.shareMeshes);
}

auto tied(const BakeSettings& s) {
    return std::tie(s.quality, s.samples, s.bounces, s.seed, s.reference, s.denoiser, s.directional,
                    s.contactOcclusionMetres);
}

bool hasSameAtlas(const BakeSettings& now, const BakeSettings& old) {
    return tied(now.atlas) == tied(old.atlas) &&
           (now.quality == old.quality || now.atlas.pageSize || now.atlas.texelsPerMetre);
}

// Kept texels name their fires by number, and their mixed lights by channel.
bool keepsNumbers(const Groundwork& work, const EarlierBake& earlier, const Edit& edit,
                  std::span<const MaskedLight> masks) {
    const std::vector<uint32_t>&fires = work.flat->fires.ids(), &oldFires = earlier.lighting.fires;
    for (size_t n = 0; n < fires.size(); ++n) {
        if (edit.unchanged.contains(fires[n]) && (n >= oldFires.size() || oldFires[n] != edit.unchanged.at(fires[n])))
            return false;
    }
    std::map<uint32_t, uint32_t> channels, oldChannels;
    std::vector<uint32_t> ofChanged, ofGone;
    for (const MaskedLight& mask : masks) {
        const auto old = edit.unchanged.find(work.scene.lights[work.flat->lightSources[mask.light]].object);
        old == edit.unchanged.end() ? ofChanged.push_back(mask.channel) : void(channels[old->second] = mask.channel);
    }
    for (const auto& [light, channel] : earlier.lighting.shadowMaskChannels) {
        const uint32_t object = earlier.scene.lights[light].object;
        edit.gone.contains(object) ? ofGone.push_back(channel) : void(oldChannels[object] = channel);
    }
    return channels == oldChannels && (ofChanged.empty() || ofGone.empty() || ofChanged == ofGone);
}

// That changes what is stored, though the light itself may be the same.
bool mayHaveSwitchedMode(const Scene& scene, const Scene& old, const Edit& edit) {
    const auto switched = [&](LightMode from, LightMode to) {
        return std::ranges::any_of(old.lights,
                                   [&](const Light& l) { return l.mode == from && edit.gone.contains(l.object); }) &&
               std::ranges::any_of(scene.lights, [&](const Light& l) {
                   return l.mode == to && l.object != kNone && !edit.unchanged.contains(l.object);
               });
    };
    return switched(LightMode::Baked, LightMode::Mixed) || switched(LightMode::Mixed, LightMode::Baked);
}

// Null if light can be kept.
const char* obstacleTo(const Groundwork& work, const EarlierBake& earlier, const Edit& edit,
                       std::span<const MaskedLight> masks) {
    const std::vector<std::string>& groups = earlier.lighting.groups;
    if (tied(work.baked.settings) != tied(earlier.lighting.settings)) return "it was baked with other settings";
    if (!edit.isKnown) return "it has been edited since, or was baked with other tags";
    if (work.flat->groups != (groups.empty() ? std::vector<std::string>{""} : groups))
        return "it has other light groups";
    if (mayHaveSwitchedMode(work.scene, earlier.scene, edit)) return "both baked and mixed lights have changed";
    return keepsNumbers(work, earlier, edit, masks) ? nullptr : "its fires or its mixed lights are numbered otherwise";
}

// Null unless it has the same cells.
const ProbeGrid* matchingProbes(const ProbeGrid& grid, const ProbeGrid& old) {
    const bool same = !old.empty() && old.counts == grid.counts && old.spacingMetres == grid.spacingMetres &&
                      old.corner == grid.corner;
    return same ? &old : nullptr;
}

struct Touched {
    BulkVector<uint8_t> distances;  // For each point, the links to one that is touched.
    std::vector<bool> probes;

    bool isGathered(size_t point) const { return distances[point] != kFarAway; }
};

Touched findTouched(Groundwork& work, const EarlierBake& earlier, const Edit& edit, const OldLight& old,
                    TextureCache& textures) {
    work.progress.advance("finding changes", 0);
    Influence influence(work, old, matchingProbes(work.baked.probes, earlier.lighting.probes));
    const std::array contrasts{contrastOfLights(work.scene, earlier.scene, edit),
                               contrastOfGeometry(work.scene, earlier.scene, edit)};
    for (size_t part = 0; part < contrasts.size(); ++part) {
        if (const std::optional<Contrast>& contrast = contrasts[part])
            influence.measure(*contrast, textures, part == 1);
    }
    if (contrasts[0] || contrasts[1]) work.gatherer.load(work.flat).value();
    const BulkVector<uint8_t> points = influence.touchedPoints();
    return {linksFromMarked(
                work.graph, points.size(), [&](size_t i) { return points[i] != 0; }, kFadeLinks),
            influence.touchedProbes()};
}

void lightProbes(Groundwork& work, const BakeContext& context, const std::vector<bool>& touched, const ProbeGrid& old) {
    ProbeGrid& grid = work.baked.probes;
    ProbeLight light = gatherProbes(context, grid, [&](uint32_t i) { return touched[i]; });
    work.gatherer.setCache(nullptr).value();
    const auto isKept = [&](size_t i) { return !touched[i] && old.probes[i].valid; };
    for (size_t i = 0; i < touched.size(); ++i) {
        for (size_t g = 0; g < light.groups.size() && isKept(i); ++g)
            light.groups[g][i] = old.groups.empty() ? old.probes[i].radiance : old.groups[g][i];
    }
    finishProbes(context, std::move(light), work.backstage, grid);
    for (size_t i = 0; i < grid.fires.size(); ++i) {
        if (isKept(i)) grid.fires[i] = old.fires[i];
    }
}

// Open Image Denoise finds a chart's points through these.
void mapTexels(Patch& patch, const Texels& whole) {
    patch.texels.chartAt = whole.chartAt;
    patch.texels.pointAt =
        tabulate(whole.pointAt.size(), [&](size_t texel) { return slotIn(patch.members, whole.pointAt[texel]); });
}

// With zeros at the points that are not in the patch.
template <class Value>
BulkVector<Value> spread(const BulkVector<Value>& values, const Patch& patch, size_t count, bool wanted) {
    BulkVector<Value> whole(wanted ? count : 0, Value(0));
    parallelFor(values.size(), 8192, [&](size_t slot) { whole[patch.members[slot]] = values[slot]; });
    return whole;
}

PointValues merge(const PointValues& fresh, const Patch& patch, const Touched& touched, const OldLight& old,
                  const BakeContext& bake, bool masked) {
    const size_t count = touched.distances.size();
    PointValues whole{{{}, spread(fresh.light.fires, patch, count, bake.flat.tables.constants.fireGroup != 0)},
                      spread(fresh.occlusion, patch, count, bake.sampling.occlusionRays > 0),
                      spread(fresh.shadowMask, patch, count, masked)};
    for (size_t g = 0; g < bake.flat.groups.size(); ++g) {
        BulkVector<LightSum>& light = whole.light.groups.emplace_back(
            tabulate(count, [&](size_t i) { return old.has(i) ? old.at(i, g) : LightSum(); }));
        parallelFor(patch.members.size(), 8192, [&](size_t slot) {
            LightSum& sum = light[patch.members[slot]];
            const LightSum& now = fresh.light.groups[g][slot];
            const float kept = float(touched.distances[patch.members[slot]]) / (kFadeLinks + 1);
            sum = {glm::mix(now.lux, sum.lux, kept), glm::mix(now.moment, sum.moment, kept)};
        });
    }
    return whole;
}

void gatherTouched(Groundwork& work, const Touched& touched, const OldLight& old, const ProbeGrid& oldProbes,
                   std::span<const MaskedLight> masks) {
    const auto isGathered = [&](size_t point) { return touched.isGathered(point); };
    Patch patch = patchOf(work.texels, work.graph, touched.distances);
    if (work.baked.settings.denoiser == Denoiser::Oidn) mapTexels(patch, work.texels);
    BakeContext context = work.context(patch.texels, patch.graph);
    // Pages have no mixed light's direct light and no classes of fire, and a limit on bounces leaves them one too many.
    const kernel::SceneConstants& constants = work.flat->tables.constants;
    if (constants.sumCount == constants.groupCount && constants.fireGroup == 0 &&
        context.sampling.bounces == kernel::kMaxBounces)
        context.extendCache = [&](RadianceCache& cache) { old.extend(cache, isGathered); };

    const PointValues fresh{gatherLight(context, [&] { lightProbes(work, context, touched.probes, oldProbes); }),
                            filterContactOcclusion(context, gatherContactOcclusion(context)),
                            gatherShadowMask(context, masks)};
    BulkVector<SeamSample> seams = work.findSeams();
    std::erase_if(seams, [&](const SeamSample& seam) {
        return std::ranges::none_of(seam[0].points, isGathered) && std::ranges::none_of(seam[1].points, isGathered);
    });
    paintPages(work.context(), work.painter, seams, masks, merge(fresh, patch, touched, old, context, !masks.empty()),
               work.baked);
    work.baked.statistics.texels = patch.members.size();
}

}  // namespace

Result<Rebaked> rebake(const Scene& scene, const BakeSettings& settings, const EarlierBake& earlier, Gatherer& gatherer,
                       Progress& progress) {
    const auto keepNone = [&](const char* why) {
        progress.warn(fmt::format("no light of the earlier bake is kept, since {}", why));
    };
    return attempt([&] {
        if (!hasSameAtlas(settings, earlier.lighting.settings) || earlier.lighting.pages.empty() ||
            !hasReceivers(scene)) {
            keepNone(hasSameAtlas(settings, earlier.lighting.settings) ? "one of the two has no lightmap"
                                                                       : "it was laid out with other settings");
            return Rebaked{bake(scene, settings, gatherer, progress).value()};
        }
        Groundwork work(scene, settings, gatherer, progress);
        const Edit edit = findEdit(scene, earlier);
        TextureCache textures;
        std::optional<std::vector<bool>> kept = loadAndKeepPlaces(work, earlier, edit, textures);
        work.placeTexels();
        work.placeProbes();
        const std::vector<MaskedLight> masks = planShadowMask(work.context());
        const char* obstacle =
            kept ? obstacleTo(work, earlier, edit, masks) : "nothing could keep its place on the pages";
        if (obstacle) keepNone(obstacle);

        const size_t points = work.texels.points.size(), probes = work.baked.probes.cellCount();
        const OldLight old(earlier.lighting, work.texels,
                           kept && !obstacle ? std::move(*kept) : std::vector(work.atlas.charts.size(), false));
        const Touched touched = obstacle ? Touched{BulkVector<uint8_t>(points), std::vector(probes, true)}
                                         : findTouched(work, earlier, edit, old, textures);
        gatherTouched(work, touched, old, earlier.lighting.probes, masks);
        if (!obstacle)
            old.restore(
                work.painter, [&](size_t point) { return touched.isGathered(point); }, work.baked);
        const double keptTexels = 1 - double(work.baked.statistics.texels) / double(points);
        return Rebaked{work.takeResult(), keptTexels,
                       probes > 0 ? double(std::ranges::count(touched.probes, false)) / double(probes) : 0};
    });
}

}  // namespace kiln
