#include "kiln/bake/denoiser.hpp"

#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

constexpr size_t kGrain = 4096;
constexpr int kLevels = 5;

// With four neighbours, a sixth damps both stripes and checks to a third in each of a level's two rounds.
constexpr float kExchange = 1.0f / 6;

// What one round leaves of the variance where all four links are open: of white noise, and of noise that earlier rounds
// have already smoothed.
constexpr float kFirstVarianceLeft = 2.0f / 9, kLaterVarianceLeft = 0.48f;

// Detail at a stride is smoothed away up to this many times the variance that noise would give it, and kept from the
// second.
constexpr float kNoiseLike = 1, kSignalLike = 3;

// The standard deviations by which two texels may differ and still exchange light.
constexpr float kShadowTolerance = 3, kPathTolerance = 5;

// A texel with this many times the variance of those round it has caught a rare, bright path.
constexpr float kFirefly = 3;
constexpr float kFaintestShare = 0.02f;

TexelGraph doubled(const TexelGraph& graph) {
    TexelGraph further(graph.size());
    parallelFor(graph.size(), kGrain, [&](size_t i) {
        for (size_t d = 0; d < 4; ++d)
            further[i][d] = graph[i][d] == kNone ? kNone : graph[graph[i][d] / 4][graph[i][d] % 4];
    });
    return further;
}

class Filter {
public:
    Filter(const Estimate& noisy, const Texels& texels, const TexelGraph& graph, Noise noise,
           std::span<const LightSum> otherLight)
        : light_(noisy.mean),
          nextLight_(light_.size()),
          variance_(blurred(noisy.variance, graph)),
          nextVariance_(light_.size()),
          spike_(light_.size()),
          nextSpike_(light_.size()),
          tolerance_(noise == Noise::OfPaths ? kPathTolerance : kShadowTolerance) {
        normals_.reserve(light_.size());
        for (size_t i = 0; i < light_.size(); ++i) {
            normals_.push_back(texels.points[i].normal);
            const float spike = std::sqrt(std::max(0.0f, noisy.variance[i] - kFirefly * variance_[i]));
            const bool shows = otherLight.empty() || spike > kFaintestShare * largest(otherLight[i].lux);
            if (noise == Noise::OfPaths && shows) spike_[i] = spike;
        }
    }

    // Finds where the light curves more over this stride than noise explains. A steady slope does not curve.
    // `doubt` multiplies the noise.
    void findDetail(const TexelGraph& graph, float doubt) {
        BulkVector<float> ratio(graph.size());
        parallelFor(graph.size(), kGrain, [&](size_t i) {
            vec3 curve(0);
            float count = 0, expected = 0;
            for (const uint32_t link : graph[i]) {
                if (link == kNone) continue;
                curve += light_[link / 4].lux - light_[i].lux;
                expected += noiseAt(link / 4);
                ++count;
            }
            expected += count * count * noiseAt(i);
            ratio[i] = expected > 0 ? std::min(glm::dot(curve, curve) / (3 * doubt * expected), 10 * kSignalLike) : 0;
        });
        freedom_ = blurred(std::move(ratio), graph, 2);
        for (float& value : freedom_) value = 1 - glm::smoothstep(kNoiseLike, kSignalLike, value);
    }

    void exchange(const TexelGraph& graph, float varianceLeft) {
        parallelFor(graph.size(), kGrain, [&](size_t i) {
            LightSum sum = light_[i];
            float variance = variance_[i], spike = spike_[i], given = 0, squares = 0;
            for (const uint32_t link : graph[i]) {
                if (link == kNone) continue;
                const size_t j = link / 4;
                const float share = kExchange * weightOf(i, j);
                sum.lux += (light_[j].lux - light_[i].lux) * share;
                sum.moment += (light_[j].moment - light_[i].moment) * share;
                variance += (variance_[j] - variance_[i]) * share;
                spike += (spike_[j] - spike_[i]) * share;
                given += share;
                squares += share * share;
            }
            const float openness = (1 - (1 - given) * (1 - given) - squares) / (1 - kFirstVarianceLeft);
            nextLight_[i] = sum;
            nextSpike_[i] = spike;
            nextVariance_[i] = variance * glm::mix(1.0f, varianceLeft, openness);
        });
        light_.swap(nextLight_);
        variance_.swap(nextVariance_);
        spike_.swap(nextSpike_);
    }

    BulkVector<LightSum> take() { return std::move(light_); }

private:
    float noiseAt(size_t i) const { return variance_[i] + 2 * spike_[i] * spike_[i]; }

    // The same from either end.
    float weightOf(size_t i, size_t j) const {
        const vec3 difference = light_[i].lux - light_[j].lux;
        const float surprise = glm::dot(difference, difference) / 3;
        const float expected = tolerance_ * tolerance_ * (noiseAt(i) + noiseAt(j));
        if (!(surprise < expected)) return 0;
        const float closeness = 1 - surprise / expected;
        const float alike = std::max(0.0f, glm::dot(normals_[i], normals_[j]));
        return std::min(freedom_[i], freedom_[j]) * closeness * closeness * (alike * alike) * (alike * alike);
    }

    BulkVector<LightSum> light_, nextLight_;
    BulkVector<float> variance_, nextVariance_;
    BulkVector<float> spike_, nextSpike_;  // Fireflies, spread as the light is, so that none ever passes for detail.
    BulkVector<float> freedom_;            // 1 where there is only noise at the present stride.
    BulkVector<vec3> normals_;
    float tolerance_;
};

}  // namespace

BulkVector<LightSum> denoise(const Estimate& noisy, const Texels& texels, const TexelGraph& graph, Noise noise,
                             std::span<const LightSum> otherLight) {
    Filter filter(noisy, texels, graph, noise, otherLight);
    TexelGraph wide;
    for (int level = 0; level < kLevels; ++level) {
        if (level > 0) wide = doubled(level == 1 ? graph : wide);
        const TexelGraph& stride = level == 0 ? graph : wide;
        // Speckles show more than blur does, and bounced light has little detail at the finest strides.
        filter.findDetail(stride, noise == Noise::OfPaths ? std::max(1.0f, 3.0f - float(level)) : 1);
        filter.exchange(stride, level == 0 ? kFirstVarianceLeft : kLaterVarianceLeft);
        filter.exchange(stride, kLaterVarianceLeft);
    }
    // Long strides leave a faint print of themselves where their weights change from one texel to the next.
    filter.findDetail(graph, 1);
    filter.exchange(graph, 1);
    return filter.take();
}

}  // namespace kiln
