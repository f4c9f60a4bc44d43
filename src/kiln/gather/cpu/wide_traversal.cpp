// Interleaved traversal of an eight-wide BVH with SIMD. One ray's traversal is a chain of cache misses and
// unpredictable branches, so the rays of a batch take turns: those at inner nodes test their boxes, and then those at
// leaves test their triangles. A turn is branchless, and prefetches the ray's next node while the other rays work.
#include "kiln/gather/cpu/batch_traversal.hpp"

#include <bit>

#include "kiln/core/bytes.hpp"
#include "kiln/gather/cpu/simd.hpp"
#include "kiln/gather/cpu/vector_bvh.hpp"

#ifdef KILN_SIMD

namespace kiln {
namespace {

using namespace kernel;
using simd::atMost, simd::bitsOf, simd::broadcast, simd::Floats, simd::lanesIn, simd::multiplyAdd, simd::permuted;

constexpr size_t kMaxRays = BatchTraversal::kMaxRays;
constexpr uint32_t kLeaf = VectorBvh::kLeaf;

constexpr uint32_t kRowBytes = sizeof(VectorBvh::Row<float>);

KILN_SIMD Floats rowAt(const void* first, uint32_t bytes) {
    return simd::load(static_cast<const char*>(first) + bytes);
}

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

    [[gnu::flatten]] KILN_SIMD void run() {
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

    KILN_SIMD static void aim(RayState& state, const Ray& ray) {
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
        state.shear = {-direction[x] * scale, -direction[y] * scale, scale};
        state.axisRows = {uint8_t(x * kRowBytes), uint8_t(y * kRowBytes), uint8_t(z * kRowBytes)};
    }

    KILN_SIMD void begin(size_t index, uint32_t* stack) {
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
    KILN_SIMD void takeTurns() {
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

    KILN_SIMD void prefetch(uint32_t link) const {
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
    KILN_SIMD uint32_t* testBoxes(const RayState& state) const {
        uint32_t* top = state.top;
        const VectorBvh::Node& node = nodes_[*top];
        Floats entry = broadcast(state.start), exit = broadcast(state.end);
#pragma GCC unroll 3
        for (int k = 0; k < 3; ++k) {
            const Floats inverse = broadcast(state.inverse[k]);
            const uint32_t row = state.entryRows[k];
            entry = simd::max(entry, multiplyAdd(rowAt(&node, row), inverse, broadcast(state.entryOffset[k])));
            exit = simd::min(exit, multiplyAdd(rowAt(&node, row ^ kRowBytes), inverse, broadcast(state.exitOffset[k])));
        }
        const simd::Order order = simd::orderOfNibbles(node.orders[state.signs]);
        const uint32_t entered = bitsOf(permuted(atMost(entry, exit), order));
        const simd::Order slots = permuted(order, lanesIn(entered));
        simd::store(top, permuted(simd::load(&node.links), slots));
        if constexpr (!Shadow) simd::store(distanceOf(top), permuted(entry, slots));
        return top + std::popcount(entered) - 1;
    }

    // Enters the instance on top of the stack, and leaves instance 0 in its place, which leads back out.
    [[gnu::noinline]] KILN_SIMD uint32_t* changeSpace(RayState& state) const {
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
    KILN_SIMD uint32_t* testTriangles(RayState& state) {
        const VectorBvh::Leaf& leaf = leaves_[*state.top ^ kLeaf];
        Floats x[3], y[3], z[3], barycentrics[3];
#pragma GCC unroll 3
        for (int c = 0; c < 3; ++c) {
            const void* corner = &leaf.corners[3 * c];
            z[c] = rowAt(corner, state.axisRows[2]) - broadcast(state.origin.z);
            x[c] = multiplyAdd(z[c], broadcast(state.shear.x),
                               rowAt(corner, state.axisRows[0]) - broadcast(state.origin.x));
            y[c] = multiplyAdd(z[c], broadcast(state.shear.y),
                               rowAt(corner, state.axisRows[1]) - broadcast(state.origin.y));
        }
#pragma GCC unroll 3
        for (int c = 0; c < 3; ++c) barycentrics[c] = x[(c + 1) % 3] * y[(c + 2) % 3] - y[(c + 1) % 3] * x[(c + 2) % 3];
        const Floats minWeight = simd::min(simd::min(barycentrics[0], barycentrics[1]), barycentrics[2]);
        const Floats maxWeight = simd::max(simd::max(barycentrics[0], barycentrics[1]), barycentrics[2]);
        const Floats inverseSum = broadcast(1) / (barycentrics[0] + barycentrics[1] + barycentrics[2]);
        const Floats distance =
            multiplyAdd(barycentrics[0], z[0], multiplyAdd(barycentrics[1], z[1], barycentrics[2] * z[2])) *
            inverseSum * broadcast(state.shear.z);
        const simd::Mask inside = atMost(broadcast(0), minWeight) | atMost(maxWeight, broadcast(0));
        const simd::Mask inRange = atMost(broadcast(state.start), distance) & atMost(distance, broadcast(state.end));
        uint32_t hits = bitsOf(inside & inRange);
        if (hits == 0) return state.top - 1;

        const Floats second = barycentrics[1] * inverseSum, third = barycentrics[2] * inverseSum;
        for (; hits != 0; hits &= hits - 1) {
            const int i = std::countr_zero(hits);
            if (recordHit(state, {leaf.triangles[i], distance[i], {second[i], third[i]}, state.instance}))
                return state.bottom;
        }
        return Shadow ? state.top - 1 : dropBeyondEnd(state);
    }

    // Records a candidate hit. Returns whether the ray's traversal is over.
    KILN_SIMD bool recordHit(RayState& state, const Hit& hit) {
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
    KILN_SIMD uint32_t* dropBeyondEnd(const RayState& state) const {
        uint32_t* kept = state.bottom + 1;
        for (uint32_t* from = kept; from < state.top; from += 8) {
            const Floats links = simd::load(from), entries = simd::load(distanceOf(from));
            const uint32_t onStack = (1u << std::min<ptrdiff_t>(state.top - from, 8)) - 1;
            const uint32_t reached = bitsOf(atMost(entries, broadcast(state.end))) & onStack;
            simd::store(kept, permuted(links, lanesIn(reached)));
            simd::store(distanceOf(kept), permuted(entries, lanesIn(reached)));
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

const char* wideTraversalName() { return simd::isSupported() ? simd::kName : nullptr; }

}  // namespace kiln

#else

const char* kiln::wideTraversalName() { return nullptr; }

#endif

std::unique_ptr<kiln::BatchTraversal> kiln::makeWideTraversal([[maybe_unused]] const TraceScene& scene) {
#ifdef KILN_SIMD
    if (hasWideTraversal()) return std::make_unique<WideTraversal>(scene);
#endif
    refuse(ErrorKind::Device, "the built-in traversal needs a CPU with AVX2 or NEON");
}
