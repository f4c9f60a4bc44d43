#include "kiln/bake/estimate.hpp"

#include <bit>
#include <numeric>

#include "kiln/core/parallel.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

// Float sums stay this short however many samples there are.
constexpr uint32_t kMaxSamplesAtOnce = 4096;

// Noise is judged between runs of samples. Within one they are stratified, and far less noisy than they look singly.
uint32_t runLengthFor(uint32_t firstSamples) { return std::clamp(std::bit_floor(firstSamples / 4), 1u, 16u); }

class Accumulator {
public:
    Accumulator(size_t points, const GatherJob& job)
        : result_{BulkVector<LightSum>(points), BulkVector<float>(points)}, squares_(points), job_(job) {}

    // Point i of `sums` is point active[i]. All have had `job.firstSample` samples before.
    void add(const GatherSums& sums, std::span<const uint32_t> active, const GatherJob& job) {
        const size_t groups = sums.light.size() / active.size();
        const bool setAside = groups > kMixedGroup && job_.pass == GatherPass::Direct;
        if (setAside) result_.mixedLux.resize(squares_.size(), vec3(0));
        const auto total = float(job.firstSample + job.sampleCount);
        const float kept = float(job.firstSample) / total, runs = total / float(job.runLength);
        parallelFor(active.size(), 8192, [&](size_t slot) {
            const uint32_t i = active[slot];
            LightSum& mean = result_.mean[i] = {result_.mean[i].lux * kept, result_.mean[i].moment * kept};
            for (size_t group = 0; group < groups; ++group) {
                const LightSum& sum = sums.light[slot * groups + group];
                if (setAside && group == kMixedGroup) {
                    result_.mixedLux[i] = result_.mixedLux[i] * kept + sum.lux / total;
                } else {
                    mean = {mean.lux + sum.lux / total, mean.moment + sum.moment / total};
                }
            }
            squares_[i] = squares_[i] * kept + sums.squares[slot] / (total * float(job.runLength));
            const float brightness = kernel::brightnessOf(mean.lux + (setAside ? result_.mixedLux[i] : vec3(0)));
            // One run says nothing of its own spread, so it is taken to be as large as the light.
            result_.variance[i] =
                runs < 2 ? squares_[i] : std::max(0.0f, squares_[i] - brightness * brightness) / (runs - 1);
        });
        result_.rays += sums.rays;
    }

    Estimate& result() { return result_; }

private:
    Estimate result_;
    BulkVector<float> squares_;  // The mean square of a run's mean.
    const GatherJob& job_;
};

}  // namespace

Estimate estimate(Gatherer& gatherer, const GatherJob& job, uint32_t mostSamples, const NeedsMore& needsMore,
                  const GatherProgress& progress) {
    Accumulator accumulator(job.points.size(), job);
    BulkVector<uint32_t> active(job.points.size());
    std::iota(active.begin(), active.end(), 0u);
    BulkVector<GatherPoint> remaining;
    GatherJob part = job;
    part.firstSample = 0;
    part.runLength = runLengthFor(job.sampleCount);
    double done = 0;
    for (uint32_t goal = job.sampleCount; !active.empty(); goal = std::min(2 * goal, mostSamples)) {
        for (; part.firstSample < goal; part.firstSample += part.sampleCount) {
            part.sampleCount = std::min(kMaxSamplesAtOnce, goal - part.firstSample);
            // As if the points that are left will all need the most samples.
            const double share = (1 - done) * part.sampleCount / (mostSamples - part.firstSample);
            accumulator.add(gatherer.gather(part, [&](double f) { progress(done + share * f); }).value(), active, part);
            done += share;
        }
        if (goal >= mostSamples) break;
        const BulkVector<uint8_t> wanted = needsMore(accumulator.result());
        std::erase_if(active, [&](uint32_t point) { return !wanted[point]; });
        remaining.resize(active.size());
        for (size_t slot = 0; slot < active.size(); ++slot) remaining[slot] = job.points[active[slot]];
        part.points = remaining;
    }
    return std::move(accumulator.result());
}

}  // namespace kiln
