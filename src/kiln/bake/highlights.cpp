#include "kiln/bake/highlights.hpp"

#include <map>

#include "kiln/reflections/probe_selection.hpp"

namespace kiln {
namespace {

// Shadows are traced for this many lights at each texel, since the nearest may be behind a wall.
constexpr size_t kTracedLights = 6;

struct Highlight {
    float lux;
    float share;
    uint32_t light;  // Among those with highlights.
};

using Highlights = std::array<Highlight, kTracedLights>;

// Keeps the `count` strongest. One that is about to give way to the next fades out, so that no edge shows there.
void keepStrongest(std::span<Highlight> all, size_t count) {
    std::ranges::sort(all, std::greater(), [](const Highlight& h) { return std::pair(h.lux, h.light); });
    for (size_t k = 0; count < all.size() && all[count].lux > 0 && k < count; ++k)
        all[k].share *= glm::smoothstep(1.0f, 1.3f, all[k].lux / all[count].lux);
}

// As a renderer works it out, which knows nothing of cones, ranges or profiles.
float plainLux(const kernel::PackedLight& light, vec3 position, float leastMetres) {
    const float metres = std::max({glm::distance(light.position, position), light.radius, leastMetres});
    return luminance(light.intensity) / (light.type == kernel::kLightSun ? 1 : metres * metres);
}

class LightRanker {
public:
    LightRanker(const TraceScene& flat, std::span<const uint32_t> lights) : flat_(flat), lights_(lights) {}

    Highlights strongestAt(const GatherPoint& point) {
        found_.clear();
        for (const uint32_t l : shortlistAt(point.position)) {
            const kernel::PackedLight& light = flat_.tables.lights[lights_[l]];
            const float lux = luminance(unshadowedLux(flat_.tables, light, point.position));
            if (lux > 0 && glm::dot(towardsLight(light, point.position), point.normal) > 0)
                found_.push_back({lux, lux / plainLux(light, point.position, 1e-6f), l});
        }
        keepStrongest(found_, kTracedLights);
        Highlights strongest{};
        std::copy_n(found_.begin(), std::min(found_.size(), kTracedLights), strongest.begin());
        return strongest;
    }

private:
    // The strongest lights at the centre of the cell that holds the position.
    const std::vector<uint32_t>& shortlistAt(vec3 position) {
        constexpr size_t kLength = 32;
        const float cellMetres = 2 * flat_.metre;
        const vec3 cell = lights_.size() > kLength ? glm::floor(position / cellMetres) : vec3(0);
        const auto [entry, added] = shortlists_.try_emplace({cell.x, cell.y, cell.z});
        if (!added) return entry->second;
        std::vector<std::pair<float, uint32_t>> ranked;
        for (uint32_t l = 0; l < lights_.size(); ++l)
            ranked.emplace_back(-plainLux(flat_.tables.lights[lights_[l]], (cell + 0.5f) * cellMetres, cellMetres), l);
        const auto end = ranked.begin() + std::ptrdiff_t(std::min(kLength, ranked.size()));
        std::partial_sort(ranked.begin(), end, ranked.end());
        std::transform(ranked.begin(), end, std::back_inserter(entry->second), [](auto each) { return each.second; });
        return entry->second;
    }

    const TraceScene& flat_;
    std::span<const uint32_t> lights_;
    std::map<std::array<float, 3>, std::vector<uint32_t>> shortlists_;
    std::vector<Highlight> found_;
};

// Shadowed and unshadowed light at each point. Only those on a shadow's edge get all the rays.
BulkVector<vec2> traceShadows(const BakeContext& bake, const BulkVector<GatherPoint>& points, uint32_t light,
                              const GatherProgress& progress) {
    constexpr uint32_t kFirstRays = 8, kMoreRays = 24;
    const size_t stride = bake.flat->tables.constants.sumCount;
    GatherJob job{GatherPass::Shadow, points, 0, kFirstRays, bake.seedOf(stages::kHighlights, light)};
    job.light = light;
    const GatherSums first = bake.gather(job, progress);
    BulkVector<vec2> sums = tabulate(points.size(), [&](size_t i) { return vec2(first.light[i * stride].lux); });
    const BulkVector<uint32_t> partial =
        indicesWhere(sums.size(), [&](size_t i) { return sums[i].x > 0 && sums[i].x < sums[i].y; });
    if (partial.empty()) return sums;
    const BulkVector<GatherPoint> onEdges = pick(points, partial);
    std::tie(job.points, job.firstSample, job.sampleCount) = std::tuple(std::span(onEdges), kFirstRays, kMoreRays);
    const GatherSums more = bake.gather(job, [&](double /*done*/) { progress(1); });
    for (size_t slot = 0; slot < partial.size(); ++slot) sums[partial[slot]] += vec2(more.light[slot * stride].lux);
    return sums;
}

}  // namespace

vec3 unshadowedLux(const kernel::Tables& tables, const kernel::PackedLight& light, vec3 position) {
    if (light.type == kernel::kLightSun) return light.intensity;
    const vec3 way = light.position - position;
    return kernel::lampLux(tables, light, kernel::safeNormalize(way), std::max(glm::dot(way, way), 1e-12f));
}

std::vector<uint32_t> lightsWithHighlights(const TraceScene& flat) {
    std::vector<uint32_t> lights;
    for (uint32_t l = 0; l < flat.lightSources.size(); ++l) {
        const kernel::PackedLight& light = flat.tables.lights[l];
        if (light.type <= kernel::kLightLamp && !(light.group & kernel::kGroupMixed)) lights.push_back(l);
    }
    std::ranges::stable_sort(lights, std::greater(), [&](uint32_t l) {
        return std::pair(l < flat.tables.constants.sunCount, luminance(flat.tables.lights[l].intensity));
    });
    lights.resize(std::min<size_t>(lights.size(), BakedReflections::kMaxLights));
    return lights;
}

BulkVector<vec4> gatherHighlights(const BakeContext& bake, const WorkSet& work) {
    const std::vector<uint32_t> lights = lightsWithHighlights(*bake.flat);
    if (lights.empty() || !bakesReflections(bake.scene, bake.settings)) return {};
    const Texels& texels = work.prepared->texels;
    const BulkVector<uint32_t> glossy =
        indicesWhere(texels.points.size(), [&](size_t i) { return texels.info[i].glossy; });
    BulkVector<Highlights> found(glossy.size());
    parallelRanges(glossy.size(), 8192, [&](size_t begin, size_t end) {
        LightRanker ranker(*bake.flat, lights);
        for (size_t g = begin; g < end; ++g) found[g] = ranker.strongestAt(texels.points[glossy[g]]);
    });

    std::vector<BulkVector<uint32_t>> reached(lights.size());
    for (uint32_t g = 0; g < found.size(); ++g) {
        for (size_t k = 0; k < kTracedLights && found[g][k].lux > 0; ++k) reached[found[g][k].light].push_back(g);
    }
    for (uint32_t l = 0; l < lights.size(); ++l) {
        if (reached[l].empty()) continue;
        const auto pointOf = [&](size_t slot) { return texels.points[glossy[reached[l][slot]]]; };
        const BulkVector<vec2> sums =
            traceShadows(bake, tabulate(reached[l].size(), pointOf), lights[l],
                         [&](double done) { bake.advance(stages::kHighlights, (l + done) / double(lights.size())); });
        parallelFor(sums.size(), 8192, [&](size_t slot) {
            Highlight& own = *std::ranges::find(found[reached[l][slot]], l, &Highlight::light);
            own.share *= sums[slot].y > 0 ? sums[slot].x / sums[slot].y : 0;
        });
    }

    BulkVector<vec4> packed(texels.points.size(), vec4(0));
    parallelFor(glossy.size(), 8192, [&](size_t g) {
        const vec3 position = texels.points[glossy[g]].position;
        for (Highlight& each : found[g])
            each.lux = each.share * plainLux(bake.flat->tables.lights[lights[each.light]], position, 1e-6f);
        keepStrongest(found[g], BakedReflections::kHighlightsPerTexel);
        for (int k = 0; k < int(BakedReflections::kHighlightsPerTexel); ++k)
            packed[glossy[g]][k] = packHighlight(found[g][k].light, found[g][k].share);
    });
    return packed;
}

}  // namespace kiln
