#include "kiln/gather/chunks.hpp"

#include <algorithm>

namespace kiln {
namespace {

uint32_t divideRoundingUp(uint32_t whole, uint32_t each) { return uint32_t((uint64_t(whole) + each - 1) / each); }

}  // namespace

uint32_t ChunkPlan::sweeps() const { return divideRoundingUp(work_.samples, samplesEach_); }
uint32_t ChunkPlan::chunksPerSweep() const { return divideRoundingUp(work_.points, pointsEach_); }

Chunk ChunkPlan::operator[](uint64_t index) const {
    const uint32_t firstPoint = uint32_t(index % chunksPerSweep()) * pointsEach_;
    const uint32_t firstSample = uint32_t(index / chunksPerSweep()) * samplesEach_;
    const uint32_t points = std::min(pointsEach_, work_.points - firstPoint);
    const uint32_t samples = std::min(samplesEach_, work_.samples - firstSample);
    return {firstPoint, points, firstSample, samples, uint64_t(points) * samples * work_.raysPerSample, oversize_};
}

ChunkPlan planChunks(const Workload& work, const ChunkLimits& limits) {
    ChunkPlan plan;
    plan.work_ = work;
    const uint64_t cost = std::max(work.raysPerSample, 1u);
    const uint64_t perChunk = limits.rayBudget / cost, perPoint = limits.raysPerInvocation / cost;
    plan.oversize_ = perChunk == 0 || perPoint == 0;
    if (plan.oversize_ || work.points == 0 || work.samples == 0) return plan;

    const uint64_t whileFull = std::min<uint64_t>(limits.samplesEach, perChunk / std::max(limits.invocations, 1u));
    const uint64_t wanted = std::max({perChunk / work.points, whileFull, uint64_t(1)});
    plan.samplesEach_ = uint32_t(std::min({wanted, perPoint, uint64_t(work.samples)}));
    plan.pointsEach_ = uint32_t(std::min(perChunk / plan.samplesEach_, uint64_t(work.points)));
    return plan;
}

}  // namespace kiln
