#include "kiln/bake/probe_baker.hpp"

#include <bit>

#include "kiln/bake/probe_placement.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

void blend(Harmonics& own, float kept, const Harmonics& other, float share) {
    for (size_t k = 0; k < own.size(); ++k) own[k] = own[k] * kept + other[k] * share;
}

void gatherPass(const BakeContext& bake, const ProbeGrid& grid, std::span<const uint32_t> cells, GatherPass pass,
                uint32_t samples, const char* stage, ProbeLight& light) {
    // There are too few probes to fill a GPU, so several points share out the samples of each.
    constexpr size_t kEnoughPoints = 1 << 17, kMostShares = 32;
    const size_t enough = std::bit_floor(std::clamp<size_t>(kEnoughPoints / grid.cellCount(), 1, kMostShares));
    const uint32_t shares = std::min(uint32_t(enough), samples);
    std::vector<uint32_t> owners;
    BulkVector<GatherPoint> points;
    for (const uint32_t i : cells) {
        GatherPoint point{.position = grid.positionOf(i) - bake.flat.origin, .key = kernel::mixBits(i)};
        for (uint32_t share = 0; share < shares; ++share) {
            point.flags = share * (samples / shares) << kernel::kPointFirstSampleShift;
            points.push_back(point);
            owners.push_back(i);
        }
    }

    const Stopwatch clock;
    GatherJob job{pass, points, 0, samples / shares, seedOf(bake, stage), bake.sampling.bounces};
    job.atProbes = true;
    const GatherSums sums = bake.gatherer.gather(job, [&](double done) { bake.progress.advance(stage, done); }).value();
    bake.statistics.rays += sums.rays;
    bake.statistics.traceSeconds += clock.seconds();

    const kernel::SceneConstants& scene = bake.flat.tables.constants;
    for (size_t point = 0; point < owners.size(); ++point) {
        for (uint32_t g = 0; g < scene.groupCount; ++g)
            blend(light.groups[g][owners[point]], 1, sums.harmonics[point * scene.sumCount + g], 1 / float(samples));
        if (light.fires.empty()) continue;
        light.fires[owners[point]] +=
            fireClassesIn(scene, &sums.measures[point * kernel::measureCount(scene)]) / float(samples);
    }
}

// Ring by ring, for engines that blend without visibility. Returns false if there is no valid probe.
bool fillDropped(ProbeGrid& grid) {
    std::vector<uint32_t> ring, weights(grid.cellCount());
    std::vector<bool> filled(grid.cellCount());
    for (uint32_t i = 0; i < grid.cellCount(); ++i) {
        if (grid.probes[i].valid) ring.push_back(i);
    }
    if (ring.empty()) return false;
    while (!ring.empty()) {
        for (const uint32_t i : ring) filled[i] = true;
        for (const uint32_t from : std::exchange(ring, {})) {
            for (int side = 0; side < 6; ++side) {
                ivec3 cell = grid.cellOf(from);
                cell[side / 2] += side % 2 ? -1 : 1;
                if (cell != glm::clamp(cell, ivec3(0), grid.counts - 1) || filled[grid.indexOf(cell)]) continue;
                const auto to = uint32_t(grid.indexOf(cell));
                if (++weights[to] == 1) ring.push_back(to);
                const float share = 1 / float(weights[to]);
                for (std::vector<Harmonics>& group : grid.groups) blend(group[to], 1 - share, group[from], share);
            }
        }
    }
    return true;
}

void addUp(const BakeContext& bake, std::span<const ByFireClass> fires, ProbeGrid& grid) {
    grid.fires.resize(fires.size());
    parallelFor(grid.cellCount(), 256, [&](size_t i) {
        for (const std::vector<Harmonics>& group : grid.groups) blend(grid.probes[i].radiance, 1, group[i], 1);
        if (!fires.empty())
            grid.fires[i] = bake.flat.fires.strongestAt(grid.positionOf(i) - bake.flat.origin, fires[i]);
    });
    if (grid.groups.size() == 1) grid.groups = {};
}

}  // namespace

std::vector<Backstage> placeProbes(ProbeGrid& grid, const RayQuery& rays) {
    if (grid.cellCount() == 0) return {};
    grid.probes.resize(grid.cellCount());
    grid.visibility = openVisibility(grid.cellCount());
    std::vector<Backstage> backstage(grid.cellCount(), Backstage::Yes);
    parallelFor(grid.cellCount(), 8, [&](size_t i) {
        const vec3 centre = grid.positionOf(i) - rays.origin();
        if (const std::optional<vec3> position = placeProbe(centre, grid.spacingMetres, rays)) {
            grid.probes[i].offset = (*position - centre) / grid.spacingMetres;
            backstage[i] =
                surveyWalls(*position, grid.spacingMetres, rays, grid.visibility, tileOf(grid.visibility, i));
        }
        grid.probes[i].valid = backstage[i] != Backstage::Yes;
    });
    return backstage;
}

ProbeLight gatherProbes(const BakeContext& bake, const ProbeGrid& grid, const std::function<bool(uint32_t)>& wanted) {
    const kernel::SceneConstants& scene = bake.flat.tables.constants;
    ProbeLight light{std::vector(scene.groupCount, std::vector<Harmonics>(grid.cellCount())),
                     std::vector(scene.fireGroup != 0 ? grid.cellCount() : 0, ByFireClass(0))};
    std::vector<uint32_t> cells;
    for (uint32_t i = 0; i < grid.cellCount(); ++i) {
        if (grid.probes[i].valid && wanted(i)) cells.push_back(i);
    }
    if (cells.empty()) return light;
    gatherPass(bake, grid, cells, GatherPass::Direct, bake.sampling.probeDirect, "probe lights", light);
    gatherPass(bake, grid, cells, GatherPass::Paths, bake.sampling.probePaths, "probe bounces", light);
    return light;
}

void finishProbes(const BakeContext& bake, ProbeLight light, std::span<const Backstage> backstage, ProbeGrid& grid) {
    if (grid.cellCount() == 0) return;
    grid.groups = std::move(light.groups);
    for (size_t i = 0; i < grid.cellCount(); ++i) {
        const auto isLit = [i](const std::vector<Harmonics>& group) { return group[i][0] != vec3(0); };
        if (backstage[i] == Backstage::IfUnlit && std::ranges::none_of(grid.groups, isLit))
            grid.probes[i].valid = false;
    }
    if (fillDropped(grid)) return addUp(bake, light.fires, grid);
    bake.progress.warn(
        "there are no probes, since all are inside geometry or behind it; a closer spacing may find room");
    grid = {};
}

}  // namespace kiln
