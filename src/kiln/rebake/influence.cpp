#include "kiln/rebake/influence.hpp"

#include "kiln/core/stopwatch.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

// The surveys take these shares of the most samples that a texel or a probe gets, at these shares of the points.
constexpr uint32_t kDirectShare = 128, kPathShare = 256, kProbeShare = 128;
constexpr size_t kDirectPointShare = 4, kPathPointShare = 10;

// A neighbourhood is gathered again if it changes by this share of the noise that the preset allows before denoising,
// which is about what is left after it. One point decides for itself if its direct light changes by the second.
constexpr float kToleratedNoise = 0.5f, kToleratedAtOnePoint = 4;

// Light under this share of the mean counts as that much, or texels that look black would never be kept.
constexpr float kDarkShare = 0.01f;

// A change of colour counts too, though it may leave the brightness as it was.
float sizeOf(vec3 change) { return kernel::brightnessOf(glm::abs(change)); }

}  // namespace

Influence::Influence(Groundwork& work, const OldLight& old, const ProbeGrid* oldProbes)
    : work_(work),
      old_(old),
      oldProbes_(oldProbes),
      groups_(work.flat->groups.size()),
      sampling_(samplingOf(work.baked.settings)),
      neighbourhoods_(findNeighbourhoods(work.texels, 1 / work.atlas.layout.texelsPerMetre, work.gatherer.rayQuery())) {
    const std::span<const GatherPoint> points = work.texels.points;
    const uint32_t seed = seedOf(work.context(), "edit"), direct = std::max(sampling_.most / kDirectShare, 2u);
    forDirect_ = select(kDirectPointShare, 2);
    forPaths_ = select(kPathPointShare, 4);
    for (uint32_t i = 0; oldProbes && i < oldProbes->cellCount(); ++i)
        probePoints_.push_back(
            {.position = work.baked.probes.positionOf(i) - work.flat->origin, .key = kernel::mixBits(i)});
    direct_.job = {GatherPass::Direct, forDirect_.points, 0, direct, seed};
    paths_.job = {GatherPass::Paths, forPaths_.points, 0, std::max(sampling_.most / kPathShare, 1u), seed,
                  sampling_.bounces};
    if (const std::optional<float> reach = work.baked.settings.contactOcclusionMetres) {
        occlusion_.job = {GatherPass::Occlusion, forDirect_.points, 0, direct, seed};
        occlusion_.job.reachMetres = *reach;
    }
    const uint32_t atProbes = std::max(sampling_.probePaths / kProbeShare, 16u);
    probeDirect_.job = {
        .pass = GatherPass::Direct, .points = probePoints_, .sampleCount = atProbes, .seed = seed, .atProbes = true};
    probePaths_.job = probeDirect_.job;
    std::tie(probePaths_.job.pass, probePaths_.job.maxBounces) = std::pair(GatherPass::Paths, sampling_.bounces);
    for (Survey* survey : {&direct_, &paths_, &occlusion_, &probeDirect_, &probePaths_})
        survey->changes.resize(survey->job.points.size() * groups_);

    double sum = 0;
    for (size_t i = 0; i < points.size(); ++i) {
        for (size_t g = 0; g < groups_ && old.has(i); ++g) sum += kernel::brightnessOf(old.at(i, g).lux);
    }
    darkLux_ = std::max(kDarkShare * float(sum / double(std::max<size_t>(points.size(), 1))), 1e-20f);
}

// A small neighbourhood's points are taken more than once, with other random numbers.
Influence::Selection Influence::select(size_t oneIn, size_t fewest) const {
    Selection selection{{}, {}, {0}};
    for (size_t n = 0; n < neighbourhoods_.size(); ++n) {
        const std::span<const uint32_t> members = neighbourhoods_[n];
        const size_t count = std::max(members.size() / oneIn, fewest);
        for (size_t k = 0; k < count; ++k) {
            // Not at even steps, which would fall in stripes.
            const size_t place = (k * members.size() + kernel::mixBits(uint32_t(k)) % members.size()) / count;
            GatherPoint& point =
                selection.points.emplace_back(work_.texels.points[selection.sources.emplace_back(members[place])]);
            point.key = kernel::combineKeys(point.key, uint32_t(k));
        }
        selection.starts.push_back(uint32_t(selection.points.size()));
    }
    return selection;
}

void Influence::gather(Survey& survey, const TraceScene& flat, float sign) {
    if (survey.job.points.empty()) return;
    const GatherSums sums =
        work_.gatherer.gather(survey.job, [&](double) { work_.progress.advance("finding changes", 0); }).value();
    work_.baked.statistics.rays += sums.rays;
    const size_t count = flat.groups.size();
    for (size_t g = 0; g < count; ++g) {
        const uint32_t group = groupNumber(work_.flat->groups, flat.groups[g]);
        parallelFor(survey.job.points.size(), 16384, [&](size_t i) {
            const vec3 light = survey.job.atProbes ? sums.harmonics[i * count + g][0] : sums.light[i * count + g].lux;
            survey.changes[i * groups_ + group] += sign * light / float(survey.job.sampleCount);
        });
    }
}

void Influence::measure(const Contrast& contrast, TextureCache& textures, bool ofGeometry) {
    const Stopwatch clock;
    for (const auto& [scene, sign] : {std::pair(&contrast.before, -1.0f), {&contrast.after, 1.0f}}) {
        const bool lit = hasLight(*scene), occludes = ofGeometry && !occlusion_.changes.empty();
        if (!lit && !occludes) continue;
        Progress silent;
        const auto flat =
            std::make_shared<const TraceScene>(flattenScene(*scene, textures, silent, {}, work_.flat->origin));
        work_.gatherer.load(flat).value();
        if (occludes) gather(occlusion_, *flat, sign);
        if (!lit) continue;
        for (Survey* survey : {&direct_, &paths_, &probeDirect_, &probePaths_}) gather(*survey, *flat, sign);
    }
    work_.baked.statistics.traceSeconds += clock.seconds();
}

void Influence::judge(size_t neighbourhood, std::span<uint8_t> touched) const {
    const std::span<const uint32_t> members = neighbourhoods_[neighbourhood];
    const float tolerance = kToleratedNoise * sampling_.error;
    for (size_t g = 0; g < groups_; ++g) {
        double direct = 0, logLux = 0, occlusion = 0, count = 0;
        for (uint32_t p = forDirect_.starts[neighbourhood]; p < forDirect_.starts[neighbourhood + 1]; ++p) {
            const uint32_t i = forDirect_.sources[p];
            if (!old_.has(i)) continue;
            float total = 0;
            for (size_t other = 0; other < groups_; ++other) total += kernel::brightnessOf(old_.at(i, other).lux);
            const float lux = glm::mix(kernel::brightnessOf(old_.at(i, g).lux), total, kOtherGroupsShare) + darkLux_;
            const float share = sizeOf(direct_.changes[p * groups_ + g]) / lux;
            touched[i] |= share > kToleratedAtOnePoint * sampling_.error;
            direct += share;
            logLux += std::log(lux);
            occlusion += occlusion_.changes.empty() ? 0 : sizeOf(occlusion_.changes[p * groups_ + g]);
            ++count;
        }
        const uint32_t first = forPaths_.starts[neighbourhood], end = forPaths_.starts[neighbourhood + 1];
        vec3 bounced(0);
        for (uint32_t p = first; p < end; ++p) bounced += paths_.changes[p * groups_ + g] / float(end - first);
        if (count > 0 && (direct + occlusion) / count + sizeOf(bounced) / std::exp(logLux / count) <= tolerance)
            continue;
        for (const uint32_t i : members) touched[i] = 1;
    }
}

BulkVector<uint8_t> Influence::touchedPoints() const {
    BulkVector<uint8_t> touched = tabulate(work_.texels.points.size(), [&](size_t i) { return uint8_t(!old_.has(i)); });
    parallelFor(neighbourhoods_.size(), 16, [&](size_t n) { judge(n, touched); });
    return touched;
}

std::vector<bool> Influence::touchedProbes() const {
    const ProbeGrid& grid = work_.baked.probes;
    std::vector<bool> touched(grid.cellCount(), !oldProbes_);
    for (size_t i = 0; oldProbes_ && i < touched.size(); ++i) {
        const Probe& old = oldProbes_->probes[i];
        // One that was dropped for being unlit has its neighbours' light.
        const bool wasDark = !old.valid && work_.backstage[i] == Backstage::IfUnlit;
        touched[i] =
            !wasDark && (old.valid != grid.probes[i].valid || glm::distance(old.offset, grid.probes[i].offset) > 1e-3f);
        const float total = wasDark ? 0 : kernel::brightnessOf(old.radiance[0]);
        for (size_t g = 0; g < groups_; ++g) {
            const float own = wasDark || groups_ == 1 ? total : kernel::brightnessOf(oldProbes_->groups[g][i][0]);
            const float change =
                sizeOf(probeDirect_.changes[i * groups_ + g]) + sizeOf(probePaths_.changes[i * groups_ + g]);
            if (change > kToleratedNoise * sampling_.error * (glm::mix(own, total, kOtherGroupsShare) + darkLux_))
                touched[i] = true;
        }
    }
    return touched;
}

}  // namespace kiln
