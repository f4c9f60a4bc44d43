#include "kiln/bake/plan.hpp"

#include "kiln/atlas/density.hpp"
#include "kiln/atlas/texel_sites.hpp"
#include "kiln/bake/pipeline.hpp"
#include "kiln/bake/sample_counts.hpp"
#include "kiln/core/bytes.hpp"
#include "kiln/gather/chunks.hpp"
#include "kiln/probes/probe_placement.hpp"
#include "kiln/scene/sky_picture.hpp"

namespace kiln {
namespace {

using namespace kernel;

uint64_t expectedTexels(const Scene& scene, const BakeSettings& settings) {
    constexpr double kUsualCoverage = 0.6;
    const AtlasSettings& atlas = settings.atlas;
    if (atlas.pageSize) return uint64_t(*atlas.pageSize) * uint64_t(*atlas.pageSize);
    const double area = receivingArea(scene);
    const double density = plannedDensity(scene, settings);
    // However small an instance is, each of its charts takes a few texels.
    constexpr size_t kLeastOfALargeMesh = 64;
    double least = 0;
    for (const Instance& instance : scene.instances)
        least += instance.getsLightmap() ? double(std::min(2 * instance.mesh->triangleCount(), kLeastOfALargeMesh)) : 0;
    return uint64_t(std::min(std::max(area * density * density / kUsualCoverage, least), double(kNone)));
}

uint64_t textureBytes(const Scene& scene) {
    std::set<TextureChannel> channels;
    std::set<std::tuple<const Mesh*, const Material*, TextureRole>> mappings;
    uint64_t bytes = 0;
    for (const Instance& instance : scene.instances) {
        const Material* material = instance.material.get();
        if (!material || !instance.still) continue;
        for (const TextureRole role : kTextureRoles) {
            if (!textureFor(*material, role)) continue;
            if (const auto [channel, added] = channels.insert(channelFor(*material, role)); added)
                bytes += channel->maxBytes();
            if (std::ranges::count(kTransmissionRoles, role) > 0 &&
                mappings.emplace(instance.mesh.get(), material, role).second)
                bytes += instance.mesh->triangleCount() * sizeof(PackedMapping);
        }
    }
    return bytes;
}

// The chunks of a pass in which each point takes `steps` steps.
uint64_t chunksFor(uint64_t points, uint64_t steps, uint32_t raysPerStep) {
    if (raysPerStep == 0) return 0;
    return planChunks({uint32_t(points), uint32_t(std::min<uint64_t>(steps, kNone)), raysPerStep}).size();
}

void addCosts(BakePlan& plan, const SampleCounts& sampling) {
    const uint64_t probes = plan.probes;
    const uint32_t chains = sampling.maxSamples + sampling.cachePaths;
    const LightsTraced lights = plan.lights;
    plan.lightmapRays =
        lightmapRays({plan.texels, sampling.bounces, chains, sampling.maxSamples, sampling.occlusionRays}, lights);
    plan.probeRays = probeRays({probes, sampling.bounces, sampling.probePaths, sampling.probeDirect,
                                kProbePlacementRays + kProbeVisibilityRays},
                               lights);
    plan.chunks = chunksFor(plan.texels, sampling.maxSamples, lights.direct) +
                  chunksFor(plan.texels, sampling.occlusionRays, 1) +
                  chunksFor(plan.texels, uint64_t(chains) * sampling.bounces, 1 + lights.path) +
                  chunksFor(probes, sampling.probeDirect, lights.path) +
                  chunksFor(probes, uint64_t(sampling.probePaths) * std::max(sampling.bounces, 1u), 1 + lights.path);
}

// Stops the pipeline once it has unwrapped.
struct UpToUnwrap : StageStore {
    BakePlan plan;

    void run(const BakeStage& stage, StageResult result, const std::function<void()>& compute) override {
        if (&stage == &stages::kFlatten || &stage == &stages::kUnwrap) compute();
        if (&stage != &stages::kUnwrap) return;
        const Atlas& atlas = *std::get<Atlas*>(result);
        plan = {atlas.layout.pageCount, atlas.layout.pageSize, atlas.layout.texelsPerMetre,
                findTexelSites(atlas).size()};
    }
};

}  // namespace

SceneSize estimateSize(const Scene& scene, const BakeSettings& settings) {
    SceneSize size{0, textureBytes(scene), expectedTexels(scene, settings), groupLayoutOf(scene)};
    size.otherTableBytes += scene.fires.size() * 2 * (sizeof(PackedLight) + sizeof(LightNode));
    std::vector<const Caster*> casters;
    std::set<const Material*> materials;
    for (const Instance& instance : scene.instances) {
        if (!instance.still || !(instance.casts || instance.glows())) continue;
        casters.push_back(&instance);
        if (materials.insert(instance.material.get()).second || (instance.material && instance.material->transmits()))
            size.otherTableBytes += sizeof(PackedMaterial);
        if (instance.glows())
            size.otherTableBytes += instance.mesh->triangleCount() * (sizeof(PackedEmitter) + 2 * sizeof(LightNode));
    }
    const Instancing instancing = chooseInstancing(casters, chooseOrigin(scene));
    size.triangles = instancing.storedTriangles;
    size.instances = instancing.instances;
    std::set<const LightProfile*> profiles;
    for (const Light& light : scene.lights) {
        size.otherTableBytes += 2 * (sizeof(PackedLight) + sizeof(LightNode));
        if (light.profile && profiles.insert(light.profile.get()).second)
            size.otherTableBytes += kProfileRows * kProfileColumns * sizeof(float);
    }
    if (scene.sky.picture)
        size.otherTableBytes +=
            std::min<size_t>(scene.sky.picture->pixels.size(), 2 * kMaxSkyRows * kMaxSkyRows) * sizeof(SkyTexel);
    return size;
}

Status checkDeviceFits(const Gatherer& gatherer, const SceneSize& size) {
    const DeviceLimits limits = gatherer.deviceLimits(size);
    if (limits.leastBytes <= limits.memoryBudget) return {};
    return fail(ErrorKind::Device, "this scene needs {} on {}, even in tiles, and the budget there is {}",
                formatBytes(limits.leastBytes), gatherer.name(), formatBytes(limits.memoryBudget));
}

Result<BakePlan> planBake(const Scene& scene, const BakeSettings& settings, const Gatherer& gatherer,
                          Progress& progress) {
    return attempt([&] {
        WorkSelector everything;
        UpToUnwrap store;
        runPipeline({scene, settings, {}, nullptr, progress}, everything, store);
        BakePlan plan = store.plan;
        const ProbeLayout probes = layOutProbes(scene, settings.probeSpacingMetres).value();
        plan.probeCounts = probes.grid.counts;
        plan.probeSpacingMetres = probes.grid.spacingMetres;
        plan.probes = probes.maxProbes();
        plan.lights = lightsTraced(scene);
        addCosts(plan, sampleCountsOf(settings));
        plan.size = estimateSize(scene, settings);
        plan.size.texels = uint64_t(plan.pageCount) * plan.pageSize * plan.pageSize;
        plan.limits = gatherer.deviceLimits(plan.size);
        return plan;
    });
}

}  // namespace kiln
