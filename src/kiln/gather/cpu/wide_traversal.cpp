// Interleaved traversal of an eight-wide BVH with AVX2. One ray's traversal is a chain of cache misses and
// unpredictable branches, so the rays of a batch take turns: those at inner nodes test their boxes, and then those at
// leaves test their triangles. A turn is branchless, and prefetches the ray's next node while the other rays work.
#include "kiln/gather/cpu/batch_traversal.hpp"

#ifdef __x86_64__

#include <immintrin.h>

#include <bit>

#include "kiln/core/bytes.hpp"
#include "kiln/gather/cpu/vector_bvh.hpp"

#define KILN_AVX2 [[gnu::target("avx2,fma,bmi,popcnt")]]

namespace kiln {
namespace {

using namespace kernel;

constexpr size_t kMaxRays = BatchTraversal::kMaxRays;
constexpr uint32_t kLeaf = VectorBvh::kLeaf;

// For each mask, the indices of its set bits, a byte each.
constexpr auto kSetBits = [] {
    std::array<uint64_t, 256> table{};
    for (uint32_t mask = 0; mask < table.size(); ++mask) {
        for (uint32_t bit = 8; bit-- > 0;) table[mask] = mask >> bit & 1 ? table[mask] << 8 | bit : table[mask];
    }
    return table;
}();

KILN_AVX2 __m256i lanesIn(uint32_t mask) { return _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(int64_t(kSetBits[mask]))); }
KILN_AVX2 __m256 rowAt(const void* first, uint32_t bytes) {
    return _mm256_load_ps(reinterpret_cast<const float*>(static_cast<const char*>(first) + bytes));
}
KILN_AVX2 __m256 broadcast(float value) { return _mm256_set1_ps(value); }
KILN_AVX2 uint32_t maskOf(__m256 lanes) { return uint32_t(_mm256_movemask_ps(lanes)); }

constexpr uint32_t kRowBytes = sizeof(__m256);

// One ray's traversal state, with the precomputed terms of its box and triangle tests.
struct alignas(64) RayState {
    vec3 inverse, entryOffset, exitOffset;  // The distance to a plane is its coordinate × inverse + offset.
    float start, end;
    uint32_t signs;
    std::array<uint8_t, 3> entryRows;  // In bytes.
    uint32_t* top;                     // The top of its stack of links. See distanceOf for their entry distances.

    // For triangles, axes are renamed so that the ray runs mostly along z, and sheared so that it runs along z alone.
    vec3 origin, shear;
    std::array<uint8_t, 3> axisRows;
    uint32_t* bottom;
    uint32_t instance;  // That it is inside. All of the above is then in the prototype's space.
};

// Rays that are waiting at inner nodes, or at leaves.
struct Queue {
    std::array<RayState*, kMaxRays + 1> states;
    size_t count = 0;
};

// With `Shadow`, a ray stops at the first hit that blocks it, and only notes translucent ones.
template <bool Shadow>
class Batch {
public:
    using Output = std::conditional_t<Shadow, uint32_t, Hit>;

    Batch(const TraceScene& scene, const VectorBvh& bvh, std::span<const Ray> rays, Output* outputs)
        : scene_(scene),
          nodes_(bvh.nodes.data()),
          leaves_(bvh.leaves.data()),
          roots_(bvh.roots.data()),
          rays_(rays),
          outputs_(outputs),
          stackSize_(roundUp(7 * bvh.depth + 10, 32) + 16) {}

    [[gnu::flatten]] KILN_AVX2 void run() {
        thread_local std::vector<uint32_t> stacks;
        stacks.resize(std::max(stacks.size(), 2 * kMaxRays * stackSize_ + 16));
        for (size_t i = 0; i < rays_.size(); ++i) begin(i, &stacks[i * stackSize_]);
        while (atNodes_.count + atLeaves_.count > 0) {
            takeTurns<false>();
            takeTurns<true>();
        }
    }

private:
    // The sentinel at the bottom of each stack.
    static constexpr uint32_t kDone = kLeaf >> 1;

    float* distanceOf(uint32_t* link) const { return reinterpret_cast<float*>(link + kMaxRays * stackSize_ + 16); }

    KILN_AVX2 static void aim(RayState& state, const Ray& ray) {
        constexpr float kTiny = 1e-18f, kSlack = 6e-7f;
        state.signs = 0;
        for (int k = 0; k < 3; ++k) {
            const float along = ray.direction[k];
            state.inverse[k] = std::copysign(1 / std::max(std::abs(along), kTiny), along);
            const float offset = -ray.origin[k] * state.inverse[k];
            state.entryOffset[k] = offset - kSlack * std::abs(offset);
            state.exitOffset[k] = offset + kSlack * std::abs(offset);
            state.entryRows[k] = uint8_t((2 * k + std::signbit(along)) * kRowBytes);
            state.signs |= uint32_t(std::signbit(along)) << k;
        }
        const vec3 size = glm::abs(ray.direction);
        const int zOrY = 1 + (size.z > size.y), z = zOrY * (size[zOrY] > size.x), x = (1 << z) & 3, y = (1 << x) & 3;
        const float *origin = &ray.origin.x, *direction = &ray.direction.x, scale = (&state.inverse.x)[z];
        state.origin = {origin[x], origin[y], origin[z]};
        state.shear = {direction[x] * scale, direction[y] * scale, scale};
        state.axisRows = {uint8_t(x * kRowBytes), uint8_t(y * kRowBytes), uint8_t(z * kRowBytes)};
    }

    KILN_AVX2 void begin(size_t index, uint32_t* stack) {
        const Ray& ray = rays_[index];
        RayState& state = states_[index];
        aim(state, ray);
        state.instance = 0;
        state.start = ray.start;
        state.end = ray.end;
        stack[0] = kDone;
        stack[1] = 0;
        state.bottom = stack;
        state.top = stack + 1;
        atNodes_.states[atNodes_.count++] = &state;
        if constexpr (Shadow) {
            outputs_[index] = kRayClear;
        } else {
            outputs_[index] = {kNone, kInfinity, vec2(0)};
        }
    }

    template <bool AtLeaves>
    KILN_AVX2 void takeTurns() {
        const size_t waiting = std::exchange((AtLeaves ? atLeaves_ : atNodes_).count, 0);
        std::array<RayState*, kMaxRays> states;
        std::array<uint32_t, kMaxRays> next;
        for (size_t i = 0; i < waiting; ++i) {
            RayState& state = *(states[i] = (AtLeaves ? atLeaves_ : atNodes_).states[i]);
            state.top = !AtLeaves                           ? testBoxes(state)
                        : *state.top < VectorBvh::kInstance ? testTriangles(state)
                                                            : changeSpace(state);
        }
        // In loops of their own, since a store whose address comes late holds up the loads after it.
        for (size_t i = 0; i < waiting; ++i) prefetch(next[i] = *states[i]->top);
        size_t nodeCount = atNodes_.count, leafCount = atLeaves_.count;
        for (size_t i = 0; i < waiting; ++i) {
            atNodes_.states[nodeCount] = atLeaves_.states[leafCount] = states[i];
            nodeCount += next[i] < kDone;
            leafCount += next[i] >> 31;
        }
        atNodes_.count = nodeCount;
        atLeaves_.count = leafCount;
    }

    KILN_AVX2 void prefetch(uint32_t link) const {
        const auto isLeaf = uintptr_t(int32_t(link) >> 31), index = uintptr_t(link & (kDone - 1));
        const uintptr_t first = (isLeaf & uintptr_t(leaves_ + index)) | (~isLeaf & uintptr_t(nodes_ + index));
        const char* p = (const char*)first;  // NOLINT(performance-no-int-to-ptr): a branch here would be mispredicted.
        __builtin_prefetch(p);
        __builtin_prefetch(p + 64);
        __builtin_prefetch(p + 128);
        __builtin_prefetch(p + 192);
        __builtin_prefetch(p + 192 + (isLeaf & 64));
    }

    // Replaces the node on top of the stack by the slots that the ray enters, nearest on top. Returns the new top.
    KILN_AVX2 uint32_t* testBoxes(const RayState& state) const {
        uint32_t* top = state.top;
        const VectorBvh::Node& node = nodes_[*top];
        __m256 entry = broadcast(state.start), exit = broadcast(state.end);
#pragma GCC unroll 3
        for (int k = 0; k < 3; ++k) {
            const __m256 inverse = broadcast(state.inverse[k]);
            const uint32_t row = state.entryRows[k];
            entry = _mm256_max_ps(entry, _mm256_fmadd_ps(rowAt(&node, row), inverse, broadcast(state.entryOffset[k])));
            exit = _mm256_min_ps(
                exit, _mm256_fmadd_ps(rowAt(&node, row ^ kRowBytes), inverse, broadcast(state.exitOffset[k])));
        }
        const __m256i order = _mm256_srlv_epi32(_mm256_set1_epi32(int(node.orders[state.signs])),
                                                _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
        const uint32_t entered = maskOf(_mm256_permutevar8x32_ps(_mm256_cmp_ps(entry, exit, _CMP_LE_OQ), order));
        const __m256i slots = _mm256_permutevar8x32_epi32(order, lanesIn(entered));
        _mm256_storeu_ps(reinterpret_cast<float*>(top), _mm256_permutevar8x32_ps(rowAt(&node.links, 0), slots));
        if constexpr (!Shadow) _mm256_storeu_ps(distanceOf(top), _mm256_permutevar8x32_ps(entry, slots));
        return top + std::popcount(entered) - 1;
    }

    // Enters the instance on top of the stack, and leaves instance 0 in its place, which leads back out.
    [[gnu::noinline]] KILN_AVX2 uint32_t* changeSpace(RayState& state) const {
        const Ray& ray = rays_[size_t(&state - states_.data())];
        uint32_t* top = state.top;
        state.instance = *top ^ VectorBvh::kInstance;
        if (state.instance == 0) {
            aim(state, ray);
            return top - 1;
        }
        const PackedInstance& instance = scene_.tables.instances[state.instance];
        aim(state, {inPrototype(instance, ray.origin - instance.centre), 0, inPrototype(instance, ray.direction)});
        top[0] = VectorBvh::kInstance;
        top[1] = roots_[state.instance];
        *distanceOf(top) = -kInfinity;
        return top + 1;
    }

    // Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013. A corner comes out the same in every
    // triangle that shares it, and an edge's two products are rounded alike, so no ray slips between two triangles.
    KILN_AVX2 uint32_t* testTriangles(RayState& state) {
        const VectorBvh::Leaf& leaf = leaves_[*state.top ^ kLeaf];
        __m256 x[3], y[3], z[3], barycentrics[3];
#pragma GCC unroll 3
        for (int c = 0; c < 3; ++c) {
            const void* corner = &leaf.corners[3 * c];
            z[c] = rowAt(corner, state.axisRows[2]) - broadcast(state.origin.z);
            x[c] = _mm256_fnmadd_ps(z[c], broadcast(state.shear.x),
                                    rowAt(corner, state.axisRows[0]) - broadcast(state.origin.x));
            y[c] = _mm256_fnmadd_ps(z[c], broadcast(state.shear.y),
                                    rowAt(corner, state.axisRows[1]) - broadcast(state.origin.y));
        }
#pragma GCC unroll 3
        for (int c = 0; c < 3; ++c) barycentrics[c] = x[(c + 1) % 3] * y[(c + 2) % 3] - y[(c + 1) % 3] * x[(c + 2) % 3];
        const __m256 minWeight = _mm256_min_ps(_mm256_min_ps(barycentrics[0], barycentrics[1]), barycentrics[2]);
        const __m256 maxWeight = _mm256_max_ps(_mm256_max_ps(barycentrics[0], barycentrics[1]), barycentrics[2]);
        const __m256 inverseSum = broadcast(1) / (barycentrics[0] + barycentrics[1] + barycentrics[2]);
        const __m256 distance =
            _mm256_fmadd_ps(barycentrics[0], z[0], _mm256_fmadd_ps(barycentrics[1], z[1], barycentrics[2] * z[2])) *
            inverseSum * broadcast(state.shear.z);
        const __m256 inside = _mm256_or_ps(_mm256_cmp_ps(minWeight, broadcast(0), _CMP_GE_OQ),
                                           _mm256_cmp_ps(maxWeight, broadcast(0), _CMP_LE_OQ));
        const __m256 inRange = _mm256_and_ps(_mm256_cmp_ps(distance, broadcast(state.start), _CMP_GE_OQ),
                                             _mm256_cmp_ps(distance, broadcast(state.end), _CMP_LE_OQ));
        uint32_t hits = maskOf(_mm256_and_ps(inside, inRange));
        if (hits == 0) return state.top - 1;

        const __m256 second = barycentrics[1] * inverseSum, third = barycentrics[2] * inverseSum;
        for (; hits != 0; hits &= hits - 1) {
            const int i = std::countr_zero(hits);
            if (recordHit(state, {leaf.triangles[i], distance[i], {second[i], third[i]}, state.instance}))
                return state.bottom;
        }
        return Shadow ? state.top - 1 : dropBeyondEnd(state);
    }

    // Records a candidate hit. Returns whether the ray's traversal is over.
    KILN_AVX2 bool recordHit(RayState& state, const Hit& hit) {
        const Tables& tables = scene_.tables;
        const auto index = size_t(&state - states_.data());
        const bool nonOpaque = hit.triangle >= scene_.opaqueTriangles;
        if (hit.distance > state.end || (nonOpaque && failsAlphaTest(tables, hit.triangle, hit.barycentrics)))
            return false;
        if constexpr (Shadow) {
            outputs_[index] = nonOpaque && isTranslucent(tables, hit.triangle) ? kRayFiltered : kRayBlocked;
            return outputs_[index] == kRayBlocked;
        } else {
            // Shading reads this record next. It may straddle two lines.
            __builtin_prefetch(&tables.triangles[hit.triangle].normal);
            __builtin_prefetch(&tables.triangles[hit.triangle].emitter);
            if (isBetterHit(tables, rays_[index], hit, outputs_[index])) outputs_[index] = hit;
            state.end = std::min(state.end, tieLimit(rays_[index], hit));
            return false;
        }
    }

    // Pops the leaf, and compacts the stack by dropping the entries that lie beyond the ray's end.
    KILN_AVX2 uint32_t* dropBeyondEnd(const RayState& state) const {
        uint32_t* kept = state.bottom + 1;
        for (uint32_t* from = kept; from < state.top; from += 8) {
            const __m256 links = _mm256_loadu_ps(reinterpret_cast<float*>(from)),
                         entries = _mm256_loadu_ps(distanceOf(from));
            const uint32_t onStack = (1u << std::min<ptrdiff_t>(state.top - from, 8)) - 1;
            const uint32_t reached = maskOf(_mm256_cmp_ps(entries, broadcast(state.end), _CMP_LE_OQ)) & onStack;
            _mm256_storeu_ps(reinterpret_cast<float*>(kept), _mm256_permutevar8x32_ps(links, lanesIn(reached)));
            _mm256_storeu_ps(distanceOf(kept), _mm256_permutevar8x32_ps(entries, lanesIn(reached)));
            kept += std::popcount(reached);
        }
        return kept - 1;
    }

    const TraceScene& scene_;
    const VectorBvh::Node* nodes_;
    const VectorBvh::Leaf* leaves_;
    const uint32_t* roots_;
    std::span<const Ray> rays_;
    Output* outputs_;
    size_t stackSize_;  // An odd number of cache lines, so that the stacks do not all map to the same cache sets.
    std::array<RayState, kMaxRays> states_;
    Queue atNodes_, atLeaves_;
};

class WideTraversal : public BatchTraversal {
public:
    explicit WideTraversal(const TraceScene& scene) : scene_(scene), bvh_(buildVectorBvh(scene)) {}

    void closestHits(std::span<const Ray> rays, Hit* hits) const override {
        Batch<false>(scene_, bvh_, rays, hits).run();
    }

    void anyHits(std::span<const Ray> rays, uint32_t* found) const override {
        Batch<true>(scene_, bvh_, rays, found).run();
    }

private:
    const TraceScene& scene_;
    VectorBvh bvh_;
};

}  // namespace

bool hasWideTraversal() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi");
}

}  // namespace kiln

#else

bool kiln::hasWideTraversal() { return false; }

#endif

std::unique_ptr<kiln::BatchTraversal> kiln::makeWideTraversal([[maybe_unused]] const TraceScene& scene) {
#ifdef __x86_64__
    if (hasWideTraversal()) return std::make_unique<WideTraversal>(scene);
#endif
    refuse(ErrorKind::Device, "the built-in traversal needs a CPU with AVX2");
}
