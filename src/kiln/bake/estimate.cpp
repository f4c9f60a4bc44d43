#include "kiln/bake/estimate.hpp"

#include "kiln/core/parallel.hpp"

namespace kiln {

Estimate estimate(Gatherer& gatherer, const GatherJob& job, const GatherProgress& progress) {
    constexpr uint32_t kBlockSamples = 4096;
    const float weight = 1 / float(job.sampleCount);
    Estimate result{{}, std::vector<float>(job.points.size())};
    for (uint32_t done = 0; done < job.sampleCount; done += kBlockSamples) {
        GatherJob block = job;
        block.firstSample = job.firstSample + done;
        block.sampleCount = std::min(kBlockSamples, job.sampleCount - done);
        const auto report = [&](double fraction) { progress((done + fraction * block.sampleCount) / job.sampleCount); };
        const GatherSums sums = gatherer.gather(block, report).value();

        result.mean.resize(sums.light.size(), {vec3(0), vec3(0)});
        for (size_t i = 0; i < sums.light.size(); ++i) {
            result.mean[i].lux += sums.light[i].lux * weight;
            result.mean[i].moment += sums.light[i].moment * weight;
        }
        for (size_t i = 0; i < sums.squares.size(); ++i) result.variance[i] += sums.squares[i] * weight;
        result.rays += sums.rays;
    }

    const size_t groups = job.points.empty() ? 0 : result.mean.size() / job.points.size();
    parallelFor(job.points.size(), 16384, [&](size_t i) {
        float mean = 0;
        for (size_t group = 0; group < groups; ++group) mean += luminance(result.mean[i * groups + group].lux);
        result.variance[i] =
            std::max(0.0f, result.variance[i] - mean * mean) / float(std::max(job.sampleCount - 1, 1u));
    });
    return result;
}

}  // namespace kiln
