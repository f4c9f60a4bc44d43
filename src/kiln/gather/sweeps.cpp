#include "kiln/gather/sweeps.hpp"

namespace kiln {
namespace {

// Returns the rays traced.
uint64_t finishTile(Sweeper& sweeper, const GatherJob& tile, uint32_t stepRays, const GatherProgress& progress) {
    const bool oneStepEach = tile.pass != GatherPass::Paths;
    const uint32_t blockSize = sweeper.blockSize(tile);
    Workload left{uint32_t(tile.points.size()) * blocksPerPoint(tile, blockSize),
                  oneStepEach ? std::min(blockSize, tile.sampleCount) : kNone, stepRays};
    const double wanted = double(tile.points.size()) * tile.sampleCount;
    uint64_t rays = 0, samples = 0;
    while (left.points > 0) {
        const ChunkPlan plan = planChunks(left, sweeper.beginSweep());
        for (uint32_t i = 0; i < plan.chunksPerSweep(); ++i) sweeper.issue(plan[i]);
        const kernel::SweepCounters counters = sweeper.endSweep();
        left.points = counters.unfinished;
        if (oneStepEach) left.samples -= plan[0].sampleCount;
        rays += counters.rays;
        samples += counters.samples;
        progress(left.points > 0 ? double(samples) / wanted : 1);
    }
    // Detects a driver that has silently dropped work. The counters may wrap, so this compares modulo 2^32.
    if (uint32_t(samples) != uint32_t(tile.points.size() * tile.sampleCount))
        refuse(ErrorKind::Device, "the device reported no error, but left samples undone");
    return rays;
}

}  // namespace

uint32_t raysPerStep(const kernel::SceneConstants& scene, GatherPass pass) {
    switch (pass) {
        case GatherPass::Direct: return std::max(kernel::lightSetCount(scene), 1u);
        case GatherPass::Paths: return 1 + kernel::lightSetCount(scene);
        default: return 1;
    }
}

size_t tileSize(size_t points, size_t maxPoints) {
    const size_t tiles = std::max<size_t>((points + maxPoints - 1) / maxPoints, 1);
    return (points + tiles - 1) / tiles;
}

GatherSums gatherInSweeps(Sweeper& sweeper, const kernel::SceneConstants& scene, const GatherJob& job, size_t maxPoints,
                          const GatherProgress& progress) {
    const size_t count = job.points.size();
    GatherSums sums;
    job.atProbes ? sums.harmonics.resize(count * scene.sumCount) : sums.light.resize(count * scene.sumCount);
    sums.stats.resize(count * kernel::statCount(scene));
    for (size_t first = 0, size = 0; first < count && job.sampleCount > 0; first += size) {
        size = tileSize(count - first, std::min(maxPoints, sweeper.pointsWanted(job)));
        GatherJob tile = job;
        tile.points = job.points.subspan(first, size);
        sweeper.beginTile(tile, sums, first);
        sums.rays += finishTile(sweeper, tile, raysPerStep(scene, job.pass), [&](double done) {
            progress((double(first) + done * double(tile.points.size())) / double(count));
        });
        sweeper.endTile();
    }
    return sums;
}

}  // namespace kiln
