// A BC6H encoder for the four modes that have one pair of end points, as the Khronos Data Format Specification gives
// them. They have the finest steps, which is what smooth light needs. Debian and conda-forge package no encoder.
#include "kiln/io/image/block_codecs.hpp"

#include <glm/gtc/packing.hpp>

#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

// The format interpolates the bits of half floats, which are nearly their logarithms. These are those bits × 64 / 31.
using BlockTexels = std::array<vec3, 16>;
using EndPoints = std::array<vec3, 2>;

struct Bc6hMode {
    uint32_t code;
    int bits, deltaBits;
};
constexpr std::array<Bc6hMode, 4> kBc6hModes{{{0x03, 10, 10}, {0x07, 11, 9}, {0x0b, 12, 8}, {0x0f, 16, 4}}};
constexpr std::array<float, 16> kBc6hWeights{0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64};

struct Bc6hFit {
    Bc6hMode mode{};
    std::array<ivec3, 2> ends{};
    std::array<uint32_t, 16> indices{};
    float error = kInfinity;
};

// The ends of the texels along their principal axis, by power iteration.
EndPoints spanOf(const BlockTexels& texels) {
    vec3 mean(0), axis(1, 0.9f, 0.8f);
    for (const vec3 texel : texels) mean += texel / 16.0f;
    mat3 covariance(0);
    for (const vec3 texel : texels) covariance += glm::outerProduct(texel - mean, texel - mean);
    for (int step = 0; step < 4; ++step) axis = unitOr(covariance * axis, vec3(0));
    float low = 0, high = 0;
    for (const vec3 texel : texels) {
        low = std::min(low, glm::dot(texel - mean, axis));
        high = std::max(high, glm::dot(texel - mean, axis));
    }
    return {mean + low * axis, mean + high * axis};
}

Bc6hFit fitInMode(const BlockTexels& texels, const EndPoints& ends, Bc6hMode mode) {
    Bc6hFit fit{mode, {}, {}, 0};
    const int most = (1 << mode.bits) - 1, reach = mode.bits == 10 ? most : (1 << (mode.deltaBits - 1)) - 1;
    const auto step = float(1 << (16 - mode.bits));
    EndPoints stored{};
    for (size_t e = 0; e < 2; ++e) {
        fit.ends[e] = glm::clamp(ivec3(ends[e] / step), 0, most);
        fit.ends[e] = glm::clamp(fit.ends[e], fit.ends[0] - reach, fit.ends[0] + reach);
        for (int c = 0; c < 3; ++c) {
            const int end = fit.ends[e][c];
            stored[e][c] = mode.bits == 16 || end == 0 ? float(end) : end == most ? 65535 : (float(end) + 0.5f) * step;
        }
    }
    const vec3 way = stored[1] - stored[0];
    for (size_t t = 0; t < 16; ++t) {
        const float along = glm::dot(texels[t] - stored[0], way) / std::max(glm::dot(way, way), 1.0f);
        fit.indices[t] = uint32_t(std::clamp(15 * along + 0.5f, 0.0f, 15.0f));
        const vec3 error = stored[0] + way * (kBc6hWeights[fit.indices[t]] / 64) - texels[t];
        fit.error += glm::dot(error, error);
    }
    return fit;
}

// The end points that are best for the fit's indices, by least squares.
EndPoints refit(const BlockTexels& texels, const Bc6hFit& fit, const EndPoints& before) {
    glm::mat2 normal(0);
    glm::mat2x3 sums(0);
    for (size_t t = 0; t < 16; ++t) {
        const vec2 weights(1 - kBc6hWeights[fit.indices[t]] / 64, kBc6hWeights[fit.indices[t]] / 64);
        normal += glm::outerProduct(weights, weights);
        sums += glm::outerProduct(texels[t], weights);
    }
    if (glm::determinant(normal) < 0.1f) return before;
    const glm::mat2x3 ends = sums * glm::inverse(normal);
    return {ends[0], ends[1]};
}

void writeBlock(Bc6hFit fit, uint8_t* block) {
    // The first index has no top bit.
    if (fit.indices[0] >= 8) {
        std::swap(fit.ends[0], fit.ends[1]);
        for (uint32_t& index : fit.indices) index = 15 - index;
    }
    int at = 0;
    const auto put = [&](uint32_t value, int bits) {
        for (int b = 0; b < bits; ++b, ++at) block[at / 8] |= uint8_t((value >> b & 1) << at % 8);
    };
    put(fit.mode.code, 5);
    for (int c = 0; c < 3; ++c) put(uint32_t(fit.ends[0][c]), 10);
    for (int c = 0; c < 3; ++c) {
        put(uint32_t(fit.ends[1][c] - (fit.mode.bits == 10 ? 0 : fit.ends[0][c])), fit.mode.deltaBits);
        for (int b = fit.mode.bits; b-- > 10;) put(uint32_t(fit.ends[0][c] >> b), 1);
    }
    for (size_t t = 0; t < 16; ++t) put(fit.indices[t], t == 0 ? 3 : 4);
}

}  // namespace

Bytes encodeBc6h(const Image<vec3>& image) {
    const auto columns = size_t(image.width / 4);
    Bytes blocks(image.pixels.size());
    parallelFor(blocks.size() / 16, 256, [&](size_t b) {
        BlockTexels texels{};
        for (int t = 0; t < 16; ++t) {
            const vec3 value = image.at(4 * int(b % columns) + t % 4, 4 * int(b / columns) + t / 4);
            texels[size_t(t)] = (vec3(glm::packHalf(value)) + 0.5f) * (64.0f / 31);
        }
        Bc6hFit best;
        EndPoints ends = spanOf(texels);
        for (int round = 0; round < 3; ++round, ends = refit(texels, best, ends)) {
            for (const Bc6hMode mode : kBc6hModes) {
                if (const Bc6hFit fit = fitInMode(texels, ends, mode); fit.error < best.error) best = fit;
            }
        }
        writeBlock(best, &blocks[16 * b]);
    });
    return blocks;
}

}  // namespace kiln
