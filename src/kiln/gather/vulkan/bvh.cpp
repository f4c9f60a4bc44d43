// Quantises a wide BVH's boxes to 8 bits a plane. See shaders/builtin_traversal.glsl for the traversal and its paper.
#include "kiln/gather/vulkan/device_tables.hpp"

#include <bit>

#include "kiln/core/parallel.hpp"
#include "kiln/trace/wide_bvh.hpp"

namespace kiln {
namespace {

using namespace kernel;

static_assert(kBvhMaxDepth >= BinaryBvh::kMaxDepth);

// In grid steps. It covers the rounding of distances that are computed from the grid's corner.
constexpr double kMarginSteps = 1.0 / 512;

// The grid step for `extent`, as the upper 16 bits of a float, rounded up.
uint32_t stepBits(float extent) { return (std::bit_cast<uint32_t>(std::max(extent / 254.9f, 1e-15f)) >> 16) + 1; }

void quantise(const WideNode& wide, const Bounds<vec3>& whole, int axis, BvhNode& node) {
    const uint32_t bits = stepBits(whole.size()[axis]);
    node.steps[axis / 2] |= bits << (axis % 2 ? 0 : 16);
    const double step = std::bit_cast<float>(bits << 16);
    node.corner[axis] = float(whole.low[axis] - 2 * kMarginSteps * step);
    for (uint32_t s = 0; s < WideNode::kSlots; ++s) {
        if (wide.boxes[s].empty()) continue;
        const auto stepsTo = [&](vec3 position) { return (double(position[axis]) - node.corner[axis]) / step; };
        const double low = std::floor(stepsTo(wide.boxes[s].low) - kMarginSteps);
        const double high = std::ceil(stepsTo(wide.boxes[s].high) + kMarginSteps);
        node.planes[axis][int(s / 4)] |= uint32_t(std::clamp(low, 0.0, 255.0)) << s % 4 * 8;
        node.planes[axis][int(2 + s / 4)] |= uint32_t(std::clamp(high, 0.0, 255.0)) << s % 4 * 8;
    }
}

BvhNode compress(const WideNode& wide) {
    if (wide.instance != 0) return {.firstChild = wide.firstChild, .firstTriangle = wide.instance};
    BvhNode node{.firstChild = wide.firstChild, .firstTriangle = wide.firstTriangle};
    Bounds<vec3> whole;
    for (uint32_t s = 0; s < WideNode::kSlots; ++s) {
        if (!wide.boxes[s].empty()) whole.add(wide.boxes[s]);
        node.contents |= uint32_t(wide.hasNodeIn(s)) << (kBvhNodeShift + s);
        node.contents |= ((1u << wide.triangleCounts[s]) - 1) << kBvhLeafTriangles * s;
    }
    if (whole.empty()) whole.add(vec3(0));
    for (int axis = 0; axis < 3; ++axis) quantise(wide, whole, axis, node);
    return node;
}

}  // namespace

GpuBvh buildGpuBvh(const TraceScene& scene) {
    const WideBvh wide = buildWideBvh(scene, {kBvhLeafTriangles, 1, 0.3f});
    if (wide.depth > kBvhMaxDepth) refuse(ErrorKind::Device, "the scene's BVH is too deep for a GPU");
    GpuBvh bvh{std::vector<BvhNode>(wide.nodes.size()), std::vector<LeafTriangle>(wide.triangles.size())};
    parallelFor(bvh.nodes.size(), 1024, [&](size_t i) { bvh.nodes[i] = compress(wide.nodes[i]); });
    parallelFor(bvh.triangles.size(), 8192, [&](size_t i) {
        const Triangle3 c = scene.corners(wide.triangles[i]);
        bvh.triangles[i] = {{vec4(c[0], std::bit_cast<float>(wide.triangles[i])), vec4(c[1], 0), vec4(c[2], 0)}};
    });
    return bvh;
}

}  // namespace kiln
