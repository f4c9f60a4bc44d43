// Adaptive sampling: the sample count doubles wherever noise is too high. Variance is estimated by batch means.
#include "kiln/gather/adaptive_sampling.hpp"

#include <bit>

#include "kiln/core/parallel.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

// Bounds the rounding error of the devices' float sums.
constexpr uint32_t kMaxSamplesAtOnce = 4096;

// Points go to the device in slices, so that one is made ready and another added up while a third is traced.
constexpr size_t kMaxPointsAtOnce = 1 << 20;

// Variance is measured between batches, since samples within one are stratified and so are not independent.
uint32_t batchSizeFor(uint32_t firstSamples) { return std::clamp(std::bit_floor(firstSamples / 4), 1u, 16u); }

class Accumulator {
public:
    Accumulator(const kernel::SceneConstants& scene, const GatherJob& job) : scene_(scene) {
        const size_t points = job.points.size();
        const bool gathersLight = job.pass == GatherPass::Direct || job.pass == GatherPass::Paths;
        result_.groups.resize(gathersLight ? scene.groupCount : 1);
        if (job.pass == GatherPass::Direct) result_.mixed.resize(scene.sumCount - scene.groupCount);
        if (gathersLight && scene.fireGroup != 0) result_.fires.resize(points, ByFireClass(0));
        squares_.resize(result_.groups.size() + result_.mixed.size());
        for (uint32_t sum = 0; sum < squares_.size(); ++sum) {
            estimateOf(sum) = {BulkVector<LightSum>(points), BulkVector<float>(points)};
            squares_[sum].resize(points);
        }
    }

    // Point i of `sums` is point active[i]. All have had `job.firstSample` samples before.
    void add(const GatherSums& sums, std::span<const uint32_t> active, const GatherJob& job) {
        const auto total = float(job.firstSample + job.sampleCount);
        const float oldWeight = float(job.firstSample) / total, batches = total / float(job.batchSize);
        parallelFor(active.size(), 8192, [&](size_t slot) {
            const uint32_t i = active[slot];
            const float* stats = &sums.stats[slot * kernel::statCount(scene_)];
            for (uint32_t sum = 0; sum < squares_.size(); ++sum) {
                const LightSum& added = sums.light[slot * scene_.sumCount + sum];
                LightSum& mean = estimateOf(sum).mean[i];
                mean = {mean.lux * oldWeight + added.lux / total, mean.moment * oldWeight + added.moment / total};
                float& square = squares_[sum][i];
                square = square * oldWeight + stats[sum] / (total * float(job.batchSize));
                const float brightness = kernel::brightnessOf(mean.lux);
                // One batch gives no variance estimate, so its standard error is taken to equal its mean.
                estimateOf(sum).variance[i] =
                    batches < 2 ? square : std::max(0.0f, square - brightness * brightness) / (batches - 1);
            }
            if (!result_.fires.empty())
                result_.fires[i] = result_.fires[i] * oldWeight + fireClassesIn(scene_, stats) / total;
        });
    }

    Estimates& result() { return result_; }

private:
    Estimate& estimateOf(uint32_t sum) {
        return sum < scene_.groupCount ? result_.groups[sum] : result_.mixed[sum - scene_.groupCount];
    }

    const kernel::SceneConstants& scene_;
    Estimates result_;
    std::vector<BulkVector<float>> squares_;  // For each sum, the mean square of the batch means.
};

// Gives `job`'s samples to those of its points that are `active`.
void addSamples(const GatherFunction& gather, const GatherJob& job, std::span<const uint32_t> active,
                const GatherProgress& progress, Accumulator& accumulator) {
    const size_t slices = (active.size() + kMaxPointsAtOnce - 1) / kMaxPointsAtOnce;
    const auto startOf = [&](size_t s) { return startOfPart(s, slices, active.size()); };
    const auto membersOf = [&](size_t s) { return active.subspan(startOf(s), startOf(s + 1) - startOf(s)); };
    const bool all = active.size() == job.points.size();
    const auto pointsOf = [&](size_t s) {
        return all || s == slices ? BulkVector<GatherPoint>() : pick(job.points, membersOf(s));
    };
    BulkVector<GatherPoint> points = pointsOf(0);
    GatherSums lastSums;
    for (size_t s = 0; s < slices; ++s) {
        BulkVector<GatherPoint> nextPoints;
        GatherSums sums;
        GatherJob slice = job;
        slice.points = all ? job.points.subspan(startOf(s), membersOf(s).size()) : points;
        parallelInvoke([&] { sums = gather(slice, [&](double f) { progress((double(s) + f) / double(slices)); }); },
                       [&] {
                           if (s > 0) accumulator.add(std::exchange(lastSums, {}), membersOf(s - 1), job);
                           nextPoints = pointsOf(s + 1);
                       });
        points = std::move(nextPoints);
        lastSums = std::move(sums);
    }
    accumulator.add(lastSums, membersOf(slices - 1), job);
}

}  // namespace

Estimates estimate(const GatherFunction& gather, const kernel::SceneConstants& scene, const GatherJob& job,
                   uint32_t maxSamples, const FindUnconverged& findUnconverged, const GatherProgress& progress) {
    Accumulator accumulator(scene, job);
    BulkVector<uint32_t> active = tabulate(job.points.size(), [](size_t i) { return uint32_t(i); });
    GatherJob part = job;
    part.firstSample = 0;
    part.batchSize = batchSizeFor(job.sampleCount);
    double done = 0;
    for (uint32_t goal = job.sampleCount; !active.empty(); goal = std::min(2 * goal, maxSamples)) {
        for (; part.firstSample < goal; part.firstSample += part.sampleCount) {
            part.sampleCount = std::min(kMaxSamplesAtOnce, goal - part.firstSample);
            // Progress assumes that the remaining points will all need maxSamples.
            const double fraction = (1 - done) * part.sampleCount / (maxSamples - part.firstSample);
            addSamples(
                gather, part, active, [&](double f) { progress(done + fraction * f); }, accumulator);
            done += fraction;
        }
        if (goal >= maxSamples) break;
        const BulkVector<uint8_t> unconverged = findUnconverged(accumulator.result(), goal);
        active = pick(active, indicesWhere(active.size(), [&](size_t slot) { return unconverged[active[slot]] != 0; }));
    }
    return std::move(accumulator.result());
}

}  // namespace kiln
