// Least-squares seam stitching (Iwanicki, "Lighting Technology of The Last of Us", 2013).
#include <numeric>

#include "kiln/core/lanes.hpp"
#include "kiln/filter/seams.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

// How much a mismatch at one sample counts against moving one texel by as much.
constexpr float kSeamWeight = 16;

// A seam is closed by up to this fraction of its darker side. The rest is a real edge, such as a sunlit bevel's.
constexpr float kMaxMismatch = 0.25f;

constexpr int kMaxIterations = 60;
constexpr float kTolerance = 2e-3f;

constexpr size_t kTermsPerRow = 8, kRowsPerTask = 4096;

// Three channels are solved side by side.
using Channels = BulkVector<Lanes>;

vec3 valueOf(const BilinearRead& read, std::span<const LightSum> light, vec3 LightSum::*part) {
    vec3 sum(0);
    for (int k = 0; k < 4; ++k) sum += read.weights[k] * (light[read.points[k]].*part);
    return sum;
}

// Sums in fixed blocks, so that the result does not depend on threads.
template <class Term>
Lanes sumOver(size_t count, Term term) {
    std::vector<Lanes> blocks(count / kRowsPerTask + 1);
    parallelFor(blocks.size(), 1, [&](size_t block) {
        Lanes sum{};
        for (size_t i = block * kRowsPerTask; i < std::min(count, (block + 1) * kRowsPerTask); ++i) sum += term(i);
        blocks[block] = sum;
    });
    return std::accumulate(blocks.begin(), blocks.end(), Lanes{});
}

Lanes ratioOf(Lanes numerator, Lanes denominator) { return denominator > 0 ? numerator / denominator : Lanes{}; }

// Each unknown is a texel's change over the square root of its brightness, and each row is scaled alike. So a dark
// texel beside a sunlit one changes little, and the system is as well conditioned at any exposure.
class SeamSystem {
public:
    SeamSystem(std::span<const SeamSample> seams, std::span<LightSum> light)
        : seams_(seams), light_(light), terms_(kTermsPerRow * seams.size()), mismatchScales_(seams.size()) {
        BulkVector<uint32_t> unknownOf(light.size());
        for (const SeamSample& seam : seams) {
            for (size_t k = 0; k < kTermsPerRow; ++k) unknownOf[seam[k / 4].points[k % 4]] = 1;
        }
        points_ = indicesWhere(light.size(), [&](size_t i) { return unknownOf[i] != 0; });
        parallelFor(points_.size(), kRowsPerTask, [&](size_t u) { unknownOf[points_[u]] = uint32_t(u); });
        scales_ =
            tabulate(points_.size(), [&](size_t u) { return std::sqrt(kernel::brightnessOf(light[points_[u]].lux)); });
        parallelFor(seams.size(), kRowsPerTask, [&](size_t row) { fillRow(row, unknownOf); });
        transpose();
    }

    void stitch(vec3 LightSum::*part) {
        const Channels changes = solve(tabulate(seams_.size(), [&](size_t row) {
            return lanesOf(mismatchScales_[row] *
                           (valueOf(seams_[row][1], light_, part) - valueOf(seams_[row][0], light_, part)));
        }));
        parallelFor(points_.size(), kRowsPerTask, [&](size_t u) {
            vec3& value = light_[points_[u]].*part;
            value += scales_[u] * firstThree(changes[u]);
            if (part == &LightSum::lux) value = glm::max(value, 0.0f);
        });
    }

private:
    struct Term {
        uint32_t index;
        float weight;
    };

    void fillRow(size_t row, std::span<const uint32_t> unknownOf) {
        const SeamSample& seam = seams_[row];
        const auto [darker, brighter] = std::minmax({kernel::brightnessOf(valueOf(seam[0], light_, &LightSum::lux)),
                                                     kernel::brightnessOf(valueOf(seam[1], light_, &LightSum::lux))});
        if (!(brighter > 1e-24f)) return;
        const float scale = std::sqrt(kSeamWeight / brighter), maxMismatch = kMaxMismatch * darker;
        mismatchScales_[row] = brighter - darker > maxMismatch ? scale * maxMismatch / (brighter - darker) : scale;
        for (size_t k = 0; k < kTermsPerRow; ++k) {
            const uint32_t unknown = unknownOf[seam[k / 4].points[k % 4]];
            terms_[kTermsPerRow * row + k] = {
                unknown, (k < 4 ? scale : -scale) * seam[k / 4].weights[int(k % 4)] * scales_[unknown]};
        }
    }

    void transpose() {
        starts_.resize(points_.size() + 2);
        for (const Term& term : terms_) starts_[term.index + 2] += term.weight != 0;
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        columns_.resize(starts_.back());
        for (size_t i = 0; i < terms_.size(); ++i) {
            if (terms_[i].weight != 0)
                columns_[starts_[terms_[i].index + 1]++] = {uint32_t(i / kTermsPerRow), terms_[i].weight};
        }
    }

    std::span<const Term> row(size_t r) const { return {&terms_[kTermsPerRow * r], kTermsPerRow}; }
    std::span<const Term> column(size_t u) const {
        return std::span(columns_).subspan(starts_[u], starts_[u + 1] - starts_[u]);
    }

    static Lanes times(std::span<const Term> terms, const Channels& values) {
        Lanes sum{};
        for (const Term& term : terms) sum += term.weight * values[term.index];
        return sum;
    }

    // Minimises |x|² + |rows × x - mismatch|², by conjugate gradients with a Jacobi preconditioner.
    Channels solve(Channels mismatch) const {
        const size_t count = points_.size();
        const BulkVector<float> inverseDiagonal = tabulate(count, [&](size_t u) {
            float diagonal = 1;
            for (const Term& term : column(u)) diagonal += term.weight * term.weight;
            return 1 / diagonal;
        });
        Channels x(count), direction(count), product(count);
        Channels residual = tabulate(count, [&](size_t u) { return times(column(u), mismatch); });
        Channels& rowValues = mismatch;
        Lanes size = sumOver(count, [&](size_t u) { return residual[u] * residual[u] * inverseDiagonal[u]; }), beta{};
        const float enough = kTolerance * kTolerance * sumOfLanes(size);
        for (int iteration = 0; iteration < kMaxIterations && sumOfLanes(size) > enough; ++iteration) {
            parallelFor(count, kRowsPerTask,
                        [&](size_t u) { direction[u] = residual[u] * inverseDiagonal[u] + beta * direction[u]; });
            parallelFor(rowValues.size(), kRowsPerTask, [&](size_t r) { rowValues[r] = times(row(r), direction); });
            const Lanes alpha =
                ratioOf(size, sumOver(count, [&](size_t u) {
                            return direction[u] * (product[u] = direction[u] + times(column(u), rowValues));
                        }));
            const Lanes next = sumOver(count, [&](size_t u) {
                x[u] += alpha * direction[u];
                residual[u] -= alpha * product[u];
                return residual[u] * residual[u] * inverseDiagonal[u];
            });
            beta = ratioOf(next, size);
            size = next;
        }
        return x;
    }

    std::span<const SeamSample> seams_;
    std::span<LightSum> light_;
    BulkVector<uint32_t> points_;  // The point of each unknown.
    BulkVector<float> scales_;
    BulkVector<Term> terms_, columns_;
    BulkVector<uint32_t> starts_;       // Where each unknown's column starts.
    BulkVector<float> mismatchScales_;  // For each row, what its mismatch is multiplied by.
};

}  // namespace

void stitchSeams(std::span<const SeamSample> seams, std::span<LightSum> light, bool withMoments) {
    if (seams.empty()) return;
    SeamSystem system(seams, light);
    system.stitch(&LightSum::lux);
    if (withMoments) system.stitch(&LightSum::moment);
}

}  // namespace kiln
