#include "kiln/rebake/rebake.hpp"

#include "kiln/baked/setting_table.hpp"
#include "kiln/core/hash.hpp"
#include "kiln/rebake/stale_set.hpp"
#include "kiln/rebake/staleness.hpp"

namespace kiln {
namespace {

// Returns null if the old layout can be reused.
const char* whyLayoutIsLost(const BakeContext& bake, const BakedLighting& old) {
    const BakeSettings& now = bake.settings;
    const bool densityFollowsQuality = !now.atlas.pageSize && !now.atlas.texelsPerMetre;
    if (old.provenance.isLeftOut) return "it lacks what --from needs, which --compress leaves out";
    if (old.provenance.build != sourceHash()) return "another build of Kiln baked it";
    if (!haveSame(Setting::Affects::Layout, now, old.settings) ||
        (densityFollowsQuality && now.quality != old.settings.quality))
        return "it was laid out with other settings";
    return old.pages.empty() || !hasReceivers(bake.scene) ? "one of the two has no lightmap" : nullptr;
}

// Kept texels name their mixed lights by channel. Lights that have changed make them stale anyway.
bool keepsMaskChannels(const MaskChannels& channels, const EarlierBake& earlier, const Edit& edit) {
    MaskChannels byOldObject, oldChannels = maskChannelsOf(earlier);
    for (const auto& [object, channel] : channels) {
        if (edit.unchanged.contains(object)) byOldObject[edit.unchanged.at(object)] = channel;
    }
    std::erase_if(oldChannels, [&](const auto& each) { return edit.gone.contains(each.first); });
    return byOldObject == oldChannels;
}

// Returns null if old light can be kept.
const char* whyLightIsLost(const BakeContext& bake, const EarlierBake& earlier, const Edit& edit,
                           const MaskChannels& channels) {
    const BakedLighting& old = earlier.lighting;
    if (!haveSame(Setting::Affects::Light, bake.settings, old.settings)) return "it was baked with other settings";
    if (!edit.isKnown) return "it has been edited since, was baked with other tags, or lacks the picture of its sky";
    if (bake.flat->groups != (old.groups.empty() ? std::vector<std::string>{""} : old.groups))
        return "it has other light groups";
    if (!keepsFireNumbers(bake.flat->fires.ids(), old.fires, edit.unchanged) ||
        !keepsMaskChannels(channels, earlier, edit))
        return "its fires or its mixed lights are numbered otherwise";
    return nullptr;
}

}  // namespace

Atlas Rebake::layOut(const BakeContext& bake) {
    obstacle_ = whyLayoutIsLost(bake, earlier_.lighting);
    if (obstacle_) return unwrap(bake);
    edit_ = findEdit(bake.scene, earlier_);
    KeptLayout kept = keepLayout(bake, earlier_, edit_);
    oldCharts_ = std::move(kept.oldCharts);
    obstacle_ = kept.obstacle;
    return std::move(kept.atlas);
}

WorkSet Rebake::select(const BakeContext& bake, const PreparedBake& prepared) {
    MaskChannels channels;
    for (const MaskedLight& mask : prepared.masks)
        channels[bake.scene.lights[bake.flat->lightSources[mask.light]].object] = mask.channel;
    if (const char* why = obstacle_ ? obstacle_ : whyLightIsLost(bake, earlier_, edit_, channels)) {
        bake.progress.warn(fmt::format("no light of the earlier bake is kept, since {}", why));
        return {&prepared};
    }
    OldLight old(earlier_.lighting, prepared, oldCharts_);
    StaleSet stale = findStale(bake, prepared, earlier_, edit_, old, channels);
    if (const std::vector<float>& probes = stale.probeStaleness; !probes.empty())
        keptProbes = 1 - double(std::ranges::count_if(probes, isStale)) / double(probes.size());
    WorkSet work = workOnStale(bake, prepared, earlier_.lighting, std::move(old), std::move(stale));
    keptTexels = 1 - double(work.texels().points.size()) / double(prepared.texels.points.size());
    return work;
}

}  // namespace kiln
