// Eight floats at a time: in one AVX2 register, or in two of NEON's or WebAssembly's. KILN_SIMD marks the functions
// that use them, and is not defined on other CPUs.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#define KILN_SIMD [[gnu::target("avx2,fma,bmi,popcnt")]]
#elif defined(__aarch64__)
#include <arm_neon.h>
#define KILN_SIMD
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#define KILN_SIMD
#endif

#ifdef KILN_SIMD

#include "kiln/core/lanes.hpp"

namespace kiln::simd {

// For each mask, the indices of its set bits, a byte each.
inline constexpr auto kSetBits = [] {
    std::array<uint64_t, 256> table{};
    for (uint32_t mask = 0; mask < table.size(); ++mask) {
        for (uint32_t bit = 8; bit-- > 0;) table[mask] = mask >> bit & 1 ? table[mask] << 8 | bit : table[mask];
    }
    return table;
}();

// Each port has:
//   Floats, with + - * / and [], and comparisons that give a Mask, with & and |;
//   Order, eight lane numbers, from orderOfNibbles or lanesIn(bits);
//   permuted(x, order), whose lane i is lane order[i] of x, for all three;
//   bitsOf(mask), with a bit for each lane;
//   min and max, which give their second argument if either is NaN, or else NaN.

#if defined(__x86_64__)

inline constexpr const char* kName = "AVX2";
inline bool isSupported() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi");
}

using Floats = __m256;
using Mask = __m256i;
struct Order {
    __m256i lanes;
};

KILN_SIMD inline Floats broadcast(float value) { return _mm256_set1_ps(value); }
KILN_SIMD inline Floats load(const void* from) { return _mm256_loadu_ps(static_cast<const float*>(from)); }
KILN_SIMD inline void store(void* to, Floats values) { _mm256_storeu_ps(static_cast<float*>(to), values); }
KILN_SIMD inline Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
KILN_SIMD inline Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
KILN_SIMD inline Floats multiplyAdd(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
KILN_SIMD inline Mask atMost(Floats a, Floats b) { return Mask(_mm256_cmp_ps(a, b, _CMP_LE_OQ)); }
KILN_SIMD inline uint32_t bitsOf(Mask mask) { return uint32_t(_mm256_movemask_ps(Floats(mask))); }

KILN_SIMD inline Order orderOfNibbles(uint32_t nibbles) {
    return {_mm256_srlv_epi32(_mm256_set1_epi32(int(nibbles)), _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28))};
}
KILN_SIMD inline Order lanesIn(uint32_t bits) {
    return {_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(int64_t(kSetBits[bits])))};
}
KILN_SIMD inline Floats permuted(Floats values, Order order) { return _mm256_permutevar8x32_ps(values, order.lanes); }
KILN_SIMD inline Mask permuted(Mask mask, Order order) { return Mask(permuted(Floats(mask), order)); }
KILN_SIMD inline Order permuted(Order first, Order order) { return {permuted(first.lanes, order)}; }

#else

using Bytes16 = uint8_t __attribute__((vector_size(16)));
using Words = int32_t __attribute__((vector_size(16)));
using Longs = uint64_t __attribute__((vector_size(16)));

inline bool isSupported() { return true; }

// lookUp gives 0 for an index beyond its tables.
#if defined(__aarch64__)
inline constexpr const char* kName = "NEON";
inline Bytes16 lookUp(Bytes16 table, Bytes16 at) { return vqtbl1q_u8(table, at); }
inline Bytes16 lookUp(Bytes16 low, Bytes16 high, Bytes16 at) { return vqtbl2q_u8({{low, high}}, at); }
inline uint32_t bitsOfFirstEight(Bytes16 mask) { return vaddv_u8(vget_low_u8(mask) & vcreate_u8(0x8040201008040201)); }
inline Bytes16 narrowed(Words low, Words high) {
    return __builtin_shufflevector(Bytes16(low), Bytes16(high), 0, 4, 8, 12, 16, 20, 24, 28, 0, 0, 0, 0, 0, 0, 0, 0);
}
inline Lanes min(Lanes a, Lanes b) { return vminq_f32(a, b); }
inline Lanes max(Lanes a, Lanes b) { return vmaxq_f32(a, b); }
inline Lanes multiplyAdd(Lanes a, Lanes b, Lanes c) { return vfmaq_f32(c, a, b); }
#else
inline constexpr const char* kName = "WebAssembly SIMD";
inline Bytes16 lookUp(Bytes16 table, Bytes16 at) { return Bytes16(wasm_i8x16_swizzle(v128_t(table), v128_t(at))); }
inline Bytes16 lookUp(Bytes16 low, Bytes16 high, Bytes16 at) { return lookUp(low, at) | lookUp(high, at - 16); }
inline uint32_t bitsOfFirstEight(Bytes16 mask) { return wasm_i8x16_bitmask(v128_t(mask)) & 0xff; }
inline Bytes16 narrowed(Words low, Words high) {
    const v128_t halves = wasm_i16x8_narrow_i32x4(low, high);
    return Bytes16(wasm_i8x16_narrow_i16x8(halves, halves));
}
inline Lanes min(Lanes a, Lanes b) { return Lanes(wasm_f32x4_pmin(v128_t(b), v128_t(a))); }
inline Lanes max(Lanes a, Lanes b) { return Lanes(wasm_f32x4_pmax(v128_t(b), v128_t(a))); }
// Not fused, since that instruction is "relaxed": its result differs between CPUs.
inline Lanes multiplyAdd(Lanes a, Lanes b, Lanes c) { return a * b + c; }
#endif

struct Floats {
    Lanes low, high;

    float operator[](int lane) const { return lane < 4 ? low[lane] : high[lane - 4]; }
    friend Floats operator+(Floats a, Floats b) { return {a.low + b.low, a.high + b.high}; }
    friend Floats operator-(Floats a, Floats b) { return {a.low - b.low, a.high - b.high}; }
    friend Floats operator*(Floats a, Floats b) { return {a.low * b.low, a.high * b.high}; }
    friend Floats operator/(Floats a, Floats b) { return {a.low / b.low, a.high / b.high}; }
};

// Both have a byte for each lane.
using Mask = Bytes16;
struct Order {
    Bytes16 lanes;
};

inline Floats broadcast(float value) { return {Lanes{value, value, value, value}, Lanes{value, value, value, value}}; }
inline Floats load(const void* from) {
    Floats values;
    std::memcpy(&values.low, from, sizeof(Lanes));
    std::memcpy(&values.high, static_cast<const char*>(from) + sizeof(Lanes), sizeof(Lanes));
    return values;
}
inline void store(void* to, Floats values) {
    std::memcpy(to, &values.low, sizeof(Lanes));
    std::memcpy(static_cast<char*>(to) + sizeof(Lanes), &values.high, sizeof(Lanes));
}
inline Floats min(Floats a, Floats b) { return {min(a.low, b.low), min(a.high, b.high)}; }
inline Floats max(Floats a, Floats b) { return {max(a.low, b.low), max(a.high, b.high)}; }
inline Floats multiplyAdd(Floats a, Floats b, Floats c) {
    return {multiplyAdd(a.low, b.low, c.low), multiplyAdd(a.high, b.high, c.high)};
}
inline Mask atMost(Floats a, Floats b) { return narrowed(a.low <= b.low, a.high <= b.high); }
inline uint32_t bitsOf(Mask mask) { return bitsOfFirstEight(mask); }

inline Order orderOfNibbles(uint32_t nibbles) {
    const auto even = Bytes16(Longs{nibbles & 0x07070707}), odd = Bytes16(Longs{nibbles >> 4 & 0x07070707});
    return {__builtin_shufflevector(even, odd, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)};
}
inline Order lanesIn(uint32_t bits) { return {Bytes16(Longs{kSetBits[bits]})}; }
inline Mask permuted(Mask mask, Order order) { return lookUp(mask, order.lanes); }
inline Order permuted(Order first, Order order) { return {permuted(first.lanes, order)}; }
inline Floats permuted(Floats values, Order order) {
    constexpr Bytes16 kWithinLane{0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
    const auto first = Bytes16(Words(order.lanes) << 2);
    const auto pick = [&](Bytes16 at) {
        return Lanes(lookUp(Bytes16(values.low), Bytes16(values.high), at | kWithinLane));
    };
    return {pick(__builtin_shufflevector(first, first, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3)),
            pick(__builtin_shufflevector(first, first, 4, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7))};
}

#endif

}  // namespace kiln::simd

#endif
