// How every device cuts up a job: into tiles of points, each point's samples into blocks, and each tile into sweeps of
// chunks. A sweep gives each unfinished block a few steps. A step is one vertex of a path, or one whole sample of the
// other passes, so a path that is too long for one sweep carries on in the next.
#pragma once

#include "kiln/gather/chunks.hpp"
#include "kiln/gather/gather_job.hpp"
#include "kiln/kernel/path.h"

namespace kiln {

/// What gatherInSweeps needs from a device. Each function may throw a Failure.
class Sweeper {
public:
    virtual ~Sweeper() = default;

    /// The samples in a block. Blocks run side by side, and their sums are then added in order, so this may depend on
    /// nothing but the job's pass and counts of samples. It is a multiple of the batch size, or all of the samples.
    virtual uint32_t blockSize(const GatherJob& job) const = 0;

    /// A limit on the next tile, besides that of the whole job.
    virtual size_t pointsWanted(const GatherJob& /*job*/) const { return SIZE_MAX; }

    /// Lists all of the tile's blocks as unfinished. endTile must leave their sums in `sums`, from point `first` on.
    virtual void beginTile(const GatherJob& tile, GatherSums& sums, size_t first) = 0;

    virtual ChunkLimits beginSweep() = 0;

    /// The chunk's points are indices into the list of unfinished blocks, and its samples are steps.
    virtual void issue(const Chunk& chunk) = 0;

    /// Waits for the chunks, and drops from the list the blocks that have had all their samples.
    virtual kernel::SweepCounters endSweep() = 0;

    virtual void endTile() = 0;
};

/// The maximum number of rays in one step.
uint32_t raysPerStep(const kernel::SceneConstants& scene, GatherPass pass);

inline uint32_t blocksPerPoint(const GatherJob& job, uint32_t blockSize) {
    return std::max((job.sampleCount + blockSize - 1) / blockSize, 1u);
}

/// The size of the fewest equal tiles that hold `points`, with at most `maxPoints` in each.
size_t tileSize(size_t points, size_t maxPoints);

GatherSums gatherInSweeps(Sweeper& sweeper, const kernel::SceneConstants& scene, const GatherJob& job, size_t maxPoints,
                          const GatherProgress& progress);

}  // namespace kiln
