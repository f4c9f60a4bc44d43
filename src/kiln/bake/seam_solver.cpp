#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>

#include "kiln/bake/seams.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

// How much a mismatch at one sample counts against moving one texel by as much.
constexpr float kSeamWeight = 16;
constexpr int kMaxIterations = 60;

using Matrix = Eigen::SparseMatrix<float, Eigen::RowMajor>;

LightSum valueOf(const BilinearRead& read, std::span<const LightSum> light) {
    LightSum sum{vec3(0), vec3(0)};
    for (int k = 0; k < 4; ++k) {
        sum.lux += read.weights[k] * light[read.points[k]].lux;
        sum.moment += read.weights[k] * light[read.points[k]].moment;
    }
    return sum;
}

float& channelOf(LightSum& light, size_t channel) {
    return channel < 3 ? light.lux[int(channel)] : light.moment[int(channel - 3)];
}

}  // namespace

// Each unknown is a texel's change over the root of its brightness, and each row is scaled alike. So a dark texel
// beside a sunlit one is not thrown about, and the system is as well conditioned at any exposure.
void stitchSeams(std::span<const SeamSample> seams, std::span<LightSum> light) {
    constexpr size_t kChannels = 6;
    const auto rootOf = [](const LightSum& value) { return std::sqrt(kernel::brightnessOf(value.lux)); };
    BulkVector<uint32_t> unknownOf(light.size(), kNone), points;
    std::vector<Eigen::Triplet<float>> entries;
    Eigen::MatrixXf mismatch = Eigen::MatrixXf::Zero(Eigen::Index(seams.size()), kChannels);
    for (int row = 0; row < int(seams.size()); ++row) {
        std::array sides{valueOf(seams[row][0], light), valueOf(seams[row][1], light)};
        const float root = std::max(rootOf(sides[0]), rootOf(sides[1]));
        if (!(root > 1e-12f)) continue;
        const float scale = std::sqrt(kSeamWeight) / root;
        for (size_t c = 0; c < kChannels; ++c)
            mismatch(row, Eigen::Index(c)) = scale * (channelOf(sides[1], c) - channelOf(sides[0], c));
        for (int k = 0; k < 8; ++k) {
            const uint32_t point = seams[row][k / 4].points[k % 4];
            const float weight = seams[row][k / 4].weights[k % 4];
            if (weight == 0) continue;
            if (unknownOf[point] == kNone) {
                unknownOf[point] = uint32_t(points.size());
                points.push_back(point);
            }
            entries.emplace_back(row, unknownOf[point], (k < 4 ? scale : -scale) * weight * rootOf(light[point]));
        }
    }
    if (points.empty()) return;
    const auto unknowns = Eigen::Index(points.size());
    Matrix reads(mismatch.rows(), unknowns), identity(unknowns, unknowns);
    reads.setFromTriplets(entries.begin(), entries.end());
    entries = {};
    identity.setIdentity();
    const Matrix normal = Matrix(reads.transpose() * reads) + identity;

    std::array<Eigen::VectorXf, kChannels> changes;
    parallelFor(kChannels, 1, [&](size_t c) {
        Eigen::ConjugateGradient<Matrix, Eigen::Lower | Eigen::Upper> solver(normal);
        solver.setMaxIterations(kMaxIterations).setTolerance(1e-4f);
        changes[c] = solver.solve(Eigen::VectorXf(reads.transpose() * mismatch.col(Eigen::Index(c))));
    });
    for (Eigen::Index u = 0; u < unknowns; ++u) {
        LightSum& value = light[points[size_t(u)]];
        const float root = rootOf(value);
        for (size_t c = 0; c < kChannels; ++c) channelOf(value, c) += root * changes[c][u];
        value.lux = glm::max(value.lux, 0.0f);
    }
}

}  // namespace kiln
