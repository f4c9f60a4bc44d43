#include "kiln/bake/denoiser.hpp"

#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

constexpr size_t kGrain = 4096;
constexpr int kLevels = 5;

// With four neighbours, a sixth damps both stripes and checks to a third in each of a level's two rounds.
constexpr float kExchange = 1.0f / 6;

// What a level leaves of the variance where all four links are open.
constexpr float kVarianceLeft = 0.25f;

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
    Filter(const Estimate& noisy, const Texels& texels, const TexelGraph& graph, float tolerance)
        : light_(noisy.mean),
          nextLight_(light_.size()),
          variance_(blurred(noisy.variance, graph)),
          nextVariance_(light_.size()),
          toleranceSquared_(tolerance * tolerance) {
        normals_.reserve(light_.size());
        for (size_t i = 0; i < light_.size(); ++i) {
            normals_.push_back(texels.points[i].normal);
            // A firefly knows that it is one, and must not pass for an edge.
            variance_[i] = std::max(variance_[i], noisy.variance[i]);
        }
    }

    // `varianceLeft` is for a texel that all its neighbours exchange with.
    void exchange(const TexelGraph& graph, float varianceLeft) {
        parallelFor(graph.size(), kGrain, [&](size_t i) {
            LightSum sum = light_[i];
            float variance = variance_[i], openness = 0;
            for (const uint32_t link : graph[i]) {
                if (link == kNone) continue;
                const size_t j = link / 4;
                const float weight = weightOf(i, j);
                sum.lux += (light_[j].lux - light_[i].lux) * (weight * kExchange);
                sum.moment += (light_[j].moment - light_[i].moment) * (weight * kExchange);
                variance += (variance_[j] - variance_[i]) * (weight * kExchange);
                openness += weight / 4;
            }
            nextLight_[i] = sum;
            nextVariance_[i] = variance * glm::mix(1.0f, varianceLeft, openness);
        });
        light_.swap(nextLight_);
        variance_.swap(nextVariance_);
    }

    std::vector<LightSum> take() { return std::move(light_); }

private:
    // The same from either end.
    float weightOf(size_t i, size_t j) const {
        const vec3 difference = light_[i].lux - light_[j].lux;
        const float surprise = glm::dot(difference, difference) / 3;
        const float expected = toleranceSquared_ * (variance_[i] + variance_[j]);
        if (!(surprise < expected)) return 0;
        const float closeness = 1 - surprise / expected;
        const float alike = std::max(0.0f, glm::dot(normals_[i], normals_[j]));
        return closeness * closeness * (alike * alike) * (alike * alike);
    }

    std::vector<LightSum> light_, nextLight_;
    std::vector<float> variance_, nextVariance_;
    std::vector<vec3> normals_;
    float toleranceSquared_;
};

}  // namespace

std::vector<float> blurred(std::vector<float> values, const TexelGraph& graph) {
    constexpr int kRounds = 4;
    std::vector<float> next(values.size());
    for (int round = 0; round < kRounds; ++round) {
        parallelFor(graph.size(), kGrain, [&](size_t i) {
            next[i] = values[i];
            for (const uint32_t link : graph[i]) next[i] += link == kNone ? 0 : 0.2f * (values[link / 4] - values[i]);
        });
        values.swap(next);
    }
    return values;
}

std::vector<LightSum> denoise(const Estimate& noisy, const Texels& texels, const TexelGraph& graph, float tolerance) {
    Filter filter(noisy, texels, graph, tolerance);
    TexelGraph wide;
    for (int level = 0; level < kLevels; ++level) {
        if (level > 0) wide = doubled(level == 1 ? graph : wide);
        for (int round = 0; round < 2; ++round) filter.exchange(level == 0 ? graph : wide, std::sqrt(kVarianceLeft));
    }
    // Long strides leave a faint print of themselves where their weights change from one texel to the next.
    wide = doubled(graph);
    filter.exchange(wide, 1);
    for (int round = 0; round < 2; ++round) filter.exchange(graph, 1);
    return filter.take();
}

}  // namespace kiln
