#pragma once

#include "kiln/core/frames.hpp"

namespace kiln {

/// Every sample of every point.
struct Workload {
    std::uint32_t points = 0;
    std::uint32_t samples = 0;
    std::uint32_t raysPerSample = 1;  ///< An upper bound.
};

struct ChunkLimits {
    std::uint64_t rayBudget = kFrameRayBudget;  ///< A hard limit for a chunk.
    std::uint32_t raysPerInvocation = 1024;     ///< A hard limit for one point in a chunk.
    std::uint32_t invocations = 16384;          ///< A target: the points that a chunk needs to fill a GPU.

    /// A target, once a chunk is that full. With fewer, loading and storing each point's state shows in the time.
    std::uint32_t samplesEach = 4;
};

/// One dispatch: a range of points, each over a range of samples.
struct Chunk {
    std::uint32_t firstPoint = 0, pointCount = 0;
    std::uint32_t firstSample = 0, sampleCount = 0;
    std::uint64_t rays = 0;
    bool oversize = false;  ///< Even one sample of one point, which this is, exceeds a limit.
};

/// Chunks in sweeps. A sweep takes all points through one range of samples, so its chunks may run side by side.
class ChunkPlan {
public:
    std::uint64_t size() const { return std::uint64_t(sweeps()) * chunksPerSweep(); }
    std::uint32_t sweeps() const;
    std::uint32_t chunksPerSweep() const;
    Chunk operator[](std::uint64_t index) const;

private:
    friend ChunkPlan planChunks(const Workload& work, const ChunkLimits& limits);

    Workload work_;
    std::uint32_t pointsEach_ = 1, samplesEach_ = 1;
    bool oversize_ = false;
};

/// Covers each pair of a point and a sample exactly once. Prefers many points with few samples, which fills a GPU.
ChunkPlan planChunks(const Workload& work, const ChunkLimits& limits = {});

}  // namespace kiln
