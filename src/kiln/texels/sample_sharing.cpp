// Read a sample's index as a polynomial over GF(2). Its two Sobol coordinates are then its expansions in powers of x
// and of x + 1, so by the Chinese remainder theorem all polynomials below some degree form a (0, m, 2)-net. They still
// do after division by a power of q = x^2 + x + 1, which is prime to both. So a texel's offset is t1 / q + t2 / q^2 +
// ..., where each t is two bits of its place in the block, finest first, and it is added to the index by xor.
#include "kiln/texels/sample_sharing.hpp"

#include "kiln/kernel/random.h"

namespace kiln {
namespace {

constexpr int kQuadtreeLevels = kernel::kPointRankBits / 2;

// Modulo x^12 (x + 1)^12, which fits the flags and is exact in the first 12 bits of both coordinates.
constexpr uint32_t dividedByQ(uint32_t dividend) {
    constexpr uint32_t kModulus = 0x1111000, kQ = 7;
    uint32_t quotient = 0;
    for (const uint32_t multiple : {0u, kModulus, kModulus << 1, kModulus ^ kModulus << 1}) {
        uint32_t remainder = dividend ^ multiple;
        quotient = 0;
        for (int bit = 23; bit >= 0; --bit) {
            if (!(remainder >> (bit + 2) & 1)) continue;
            remainder ^= kQ << bit;
            quotient |= 1u << bit;
        }
        if (remainder == 0) break;
    }
    return quotient;
}

// For each level, finest first, and each t.
constexpr auto kOffsetTerms = [] {
    std::array<std::array<uint32_t, 4>, kQuadtreeLevels> terms{};
    for (size_t level = 0; level < terms.size(); ++level) {
        for (uint32_t t = 0; t < 4; ++t) terms[level][t] = dividedByQ(level == 0 ? t : terms[level - 1][t]);
    }
    return terms;
}();

}  // namespace

void shareSamples(kernel::GatherPoint& point, uint32_t chartKey, ivec2 cell) {
    const glm::uvec2 block = cell >> kQuadtreeLevels;
    uint32_t key = kernel::combineKeys(kernel::combineKeys(chartKey, block.x), block.y) >> kernel::kPointRankBits;
    uint32_t offset = 0;
    for (int level = kQuadtreeLevels - 1; level >= 0; --level) {
        // Each square takes its quarters in an order of its own, so that no pattern shows.
        const uint32_t t = (uint32_t((cell.x >> level & 1) + 2 * (cell.y >> level & 1)) ^ kernel::mixBits(key)) & 3;
        key = key << 2 | t;
        offset ^= kOffsetTerms[size_t(level)][t];
    }
    point.key = key;
    point.flags |= offset << kernel::kPointOffsetShift;
}

}  // namespace kiln
