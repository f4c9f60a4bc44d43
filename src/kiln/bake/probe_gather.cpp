#include "kiln/bake/stage_functions.hpp"

#include <bit>

namespace kiln {
namespace {

void addPass(const BakeContext& bake, const ProbeGrid& grid, std::span<const uint32_t> probes, GatherPass pass,
             ProbeLight& light) {
    const bool direct = pass == GatherPass::Direct;
    const uint32_t samples = direct ? bake.sampling.probeDirect : bake.sampling.probePaths;
    // There are too few probes to fill a GPU, so each is split into points that take a part of its samples.
    constexpr size_t kEnoughPoints = 1 << 17, kMaxSplits = 32;
    const size_t enough = std::bit_floor(std::clamp<size_t>(kEnoughPoints / grid.probes.size(), 1, kMaxSplits));
    const uint32_t splits = std::min(uint32_t(enough), samples);
    const BulkVector<GatherPoint> points = tabulate(probes.size() * splits, [&](size_t k) {
        const uint32_t probe = probes[k / splits], firstSample = uint32_t(k % splits) * (samples / splits);
        return GatherPoint{.position = grid.positionOf(probe) - bake.flat->origin,
                           .key = kernel::mixBits(probe) << kernel::kPointRankBits | uint32_t(k % splits),
                           .flags = firstSample << kernel::kPointOffsetShift};
    });

    GatherJob job{pass, points, 0, samples / splits, bake.seedOf(stages::kProbes, !direct), bake.sampling.bounces};
    job.atProbes = true;
    const GatherSums sums =
        bake.gather(job, [&](double done) { bake.advance(stages::kProbes, direct ? 0.1 * done : 0.1 + 0.9 * done); });

    const kernel::SceneConstants& scene = bake.flat->tables.constants;
    for (size_t k = 0; k < points.size(); ++k) {
        const uint32_t probe = probes[k / splits];
        for (uint32_t g = 0; g < scene.groupCount; ++g)
            blend(light.groups[g][probe], 1, sums.harmonics[k * scene.sumCount + g], 1 / float(samples));
        if (!light.fires.empty())
            light.fires[probe] += fireClassesIn(scene, &sums.stats[k * kernel::statCount(scene)]) / float(samples);
    }
}

}  // namespace

ProbeLight gatherProbes(const BakeContext& bake, const WorkSet& work) {
    const ProbeGrid& grid = work.prepared->probes.grid;
    const kernel::SceneConstants& scene = bake.flat->tables.constants;
    ProbeLight light{std::vector(scene.groupCount, std::vector<Harmonics>(grid.probes.size())),
                     std::vector(scene.fireGroup != 0 ? grid.probes.size() : 0, ByFireClass(0))};
    const BulkVector<uint32_t> probes =
        indicesWhere(grid.probes.size(), [&](size_t i) { return grid.probes[i].valid && work.wantsProbe(i); });
    if (probes.empty()) return light;
    for (const GatherPass pass : {GatherPass::Direct, GatherPass::Paths}) addPass(bake, grid, probes, pass, light);
    return light;
}

}  // namespace kiln
