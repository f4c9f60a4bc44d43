// Low-discrepancy numbers: pairs from a shuffled, Owen-scrambled Sobol sequence (Burley, "Practical Hash-based Owen
// Scrambling", 2020). A number depends only on the point's key, the sample's index and the dimension.
#ifndef KILN_KERNEL_RANDOM_H
#define KILN_KERNEL_RANDOM_H

#include "kiln/kernel/dialect.h"

KILN_BEGIN_KERNEL

KILN_CONST float kBelowOne = 0.99999994f;

struct Sampler {
    uint key;
    uint reversedIndex;
};

// The finaliser of MurmurHash3.
KILN_FN uint mixBits(uint x) {
    x = (x ^ (x >> 16u)) * 0x85ebca6bu;
    x = (x ^ (x >> 13u)) * 0xc2b2ae35u;
    return x ^ (x >> 16u);
}

KILN_FN uint combineKeys(uint key, uint more) { return mixBits(key + 0x9e3779b9u * (more + 1u)); }

// Uniform in [0, 1).
KILN_FN float fractionOfBits(uint bits) { return float(bits >> 8u) * (1.0f / 16777216.0f); }

// A hashed uniform number in [0, 1), independent for each `use`. These are not stratified.
KILN_FN float fractionOf(uint key, uint use) { return fractionOfBits(combineKeys(key, use)); }

// Flips each bit by a hash of the bits below it. The constants are Vegdahl's, for the Laine-Karras permutation.
KILN_FN uint laineKarrasPermutation(uint x, uint key) {
    x ^= x * 0x3d20adeau;
    x = (x + key) * ((key >> 16u) | 1u);
    x ^= x * 0x05526c56u;
    return x ^ (x * 0x53a22864u);
}

// Sobol's second dimension, bits reversed. Its matrix is Pascal's triangle modulo 2, which factors into five steps.
KILN_FN uint multiplyByPascal(uint x) {
    x ^= (x >> 1u) & 0x55555555u;
    x ^= (x >> 2u) & 0x33333333u;
    x ^= (x >> 4u) & 0x0f0f0f0fu;
    x ^= (x >> 8u) & 0x00ff00ffu;
    return x ^ (x >> 16u);
}

KILN_FN float scrambledFraction(uint reversedDigits, uint key) {
    return fractionOfBits(bitfieldReverse(laineKarrasPermutation(reversedDigits, key)));
}

KILN_FN Sampler makeSampler(uint key, uint index) {
    Sampler rng = {key, bitfieldReverse(index)};
    return rng;
}

// In [0, 1)². Each aligned run of 2^k indices is stratified, and dimensions are independent of each other.
KILN_FN vec2 sample2D(Sampler rng, uint dimension) {
    uint key = combineKeys(rng.key, dimension);
    uint index = bitfieldReverse(laineKarrasPermutation(rng.reversedIndex, key));
    return vec2(scrambledFraction(index, mixBits(key + 1u)),
                scrambledFraction(multiplyByPascal(index), mixBits(key + 2u)));
}

KILN_FN float sample1D(Sampler rng, uint dimension) { return sample2D(rng, dimension).x; }

// Neighbouring points draw their most important numbers from one sequence, in which each has an offset. See
// texels/sample_sharing.hpp.
struct SharedSampler {
    uint key;
    uint index;
};

// The index is not shuffled, so two `use`s are correlated: they may serve terms of a sum, and not factors of a product.
KILN_FN vec2 sampleShared(SharedSampler rng, uint use) {
    uint key = combineKeys(rng.key, use);
    return vec2(scrambledFraction(rng.index, mixBits(key + 1u)),
                scrambledFraction(multiplyByPascal(rng.index), mixBits(key + 2u)));
}

// True with `probability`. Remaps `u` to [0, 1) so that it can be reused for the next choice.
KILN_FN bool choose(KILN_INOUT(float) u, float probability) {
    bool taken = u < probability;
    u = min(taken ? u / probability : (u - probability) / (1.0f - probability), kBelowOne);
    return taken;
}

KILN_END_KERNEL

#endif
