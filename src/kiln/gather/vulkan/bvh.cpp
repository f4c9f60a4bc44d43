#include "kiln/gather/vulkan/bvh.hpp"

#include <bit>

#include "kiln/embree/api.hpp"

namespace kiln {
namespace {

constexpr unsigned kMaxLeafTriangles = 4;

// Boxes grow by a few units in the last place, which covers the rounding of splits and of the triangle test.
constexpr float kBoxPadding = 4e-7f;

struct BuildNode {
    std::array<const BuildNode*, 2> children{};  // Null in a leaf.
    std::array<Bounds<vec3>, 2> boxes;
    std::array<uint32_t, kMaxLeafTriangles> triangles{};
    uint32_t triangleCount = 0;
};

Bounds<vec3> fromEmbree(const RTCBounds& b) {
    return {{b.lower_x, b.lower_y, b.lower_z}, {b.upper_x, b.upper_y, b.upper_z}};
}

RTCBounds toEmbree(const Bounds<vec3>& b) { return {b.low.x, b.low.y, b.low.z, 0, b.high.x, b.high.y, b.high.z, 0}; }

BuildNode* allocate(RTCThreadLocalAllocator allocator) {
    return new (rtcThreadLocalAlloc(allocator, sizeof(BuildNode), alignof(BuildNode))) BuildNode;
}

void splitTriangle(const RTCBuildPrimitive* primitive, unsigned dimension, float position, RTCBounds* left,
                   RTCBounds* right, void* scene) {
    const Triangle3 corners = static_cast<const TraceScene*>(scene)->corners(primitive->primID);
    const auto axis = int(dimension);
    std::array<Bounds<vec3>, 2> sides;
    for (int e = 0; e < 3; ++e) {
        const vec3 from = corners[e], to = corners[(e + 1) % 3];
        if (from[axis] <= position) sides[0].add(from);
        if (from[axis] >= position) sides[1].add(from);
        if ((from[axis] < position) == (to[axis] < position)) continue;
        const vec3 crossing =
            glm::mix(dvec3(from), dvec3(to), (double(position) - from[axis]) / (double(to[axis]) - from[axis]));
        for (Bounds<vec3>& side : sides) side.add(crossing);
    }
    for (Bounds<vec3>& side : sides) {
        side.low = glm::max(side.low, {primitive->lower_x, primitive->lower_y, primitive->lower_z});
        side.high = glm::min(side.high, {primitive->upper_x, primitive->upper_y, primitive->upper_z});
    }
    *left = toEmbree(sides[0]);
    *right = toEmbree(sides[1]);
}

void setCallbacks(RTCBuildArguments& arguments) {
    arguments.createNode = [](RTCThreadLocalAllocator allocator, unsigned, void*) -> void* {
        return allocate(allocator);
    };
    arguments.setNodeChildren = [](void* node, void** children, unsigned count, void*) {
        for (unsigned i = 0; i < count; ++i)
            static_cast<BuildNode*>(node)->children[i] = static_cast<BuildNode*>(children[i]);
    };
    arguments.setNodeBounds = [](void* node, const RTCBounds** bounds, unsigned count, void*) {
        for (unsigned i = 0; i < count; ++i) static_cast<BuildNode*>(node)->boxes[i] = fromEmbree(*bounds[i]);
    };
    arguments.createLeaf = [](RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* primitives, size_t count,
                              void*) -> void* {
        BuildNode* leaf = allocate(allocator);
        for (size_t i = 0; i < count; ++i) leaf->triangles.at(leaf->triangleCount++) = primitives[i].primID;
        return leaf;
    };
    arguments.splitPrimitive = splitTriangle;
}

// Depth first, so that a node's first child follows it in memory. Returns the link to `node`.
uint32_t flatten(const BuildNode& node, const TraceScene& scene, GpuBvh& bvh) {
    if (!node.children[0]) {
        const auto first = uint32_t(bvh.triangles.size());
        if (first + node.triangleCount > kernel::kBvhFirstMask)
            refuse("the scene has too many triangles for the GPU's BVH");
        for (uint32_t i = 0; i < node.triangleCount; ++i) {
            const Triangle3 c = scene.corners(node.triangles[i]);
            bvh.triangles.push_back(
                {{vec4(c[0], std::bit_cast<float>(node.triangles[i])), vec4(c[1], 0), vec4(c[2], 0)}});
        }
        return kernel::kBvhLeaf | node.triangleCount << kernel::kBvhCountShift | first;
    }
    const auto index = uint32_t(bvh.nodes.size());
    bvh.nodes.emplace_back();
    for (size_t side = 0; side < 2; ++side) {
        const Bounds<vec3>& box = node.boxes[side];
        const float padding = kBoxPadding * largest(glm::max(-box.low, box.high));
        const uint32_t link = flatten(*node.children[side], scene, bvh);
        bvh.nodes[index].low[side] = vec4(box.low - padding, std::bit_cast<float>(link));
        bvh.nodes[index].high[side] = vec4(box.high + padding, 0);
    }
    return index;
}

}  // namespace

GpuBvh buildGpuBvh(const TraceScene& scene) {
    std::vector<RTCBuildPrimitive> primitives;
    Bounds<vec3> whole{vec3(0), vec3(0)};
    for (uint32_t t = 0; t < scene.tracedTriangles(); ++t) {
        if (scene.tables.triangles[t].normal == vec3(0)) continue;
        Bounds<vec3> box;
        for (const vec3 corner : scene.corners(t)) box.add(corner);
        primitives.push_back({box.low.x, box.low.y, box.low.z, 0, box.high.x, box.high.y, box.high.z, t});
        whole.add(box);
    }
    const embree::Device device = embree::openDevice();
    const std::unique_ptr<RTCBVHTy, decltype(&rtcReleaseBVH)> builder(rtcNewBVH(device.get()), rtcReleaseBVH);
    RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.buildQuality = RTC_BUILD_QUALITY_HIGH;
    arguments.maxBranchingFactor = 2;
    arguments.maxDepth = kernel::kBvhMaxDepth - 1;
    arguments.maxLeafSize = kMaxLeafTriangles;
    arguments.bvh = builder.get();
    arguments.primitiveCount = primitives.size();
    primitives.resize(primitives.size() + primitives.size() / 4);  // Room for the triangles that are split.
    arguments.primitives = primitives.data();
    arguments.primitiveArrayCapacity = primitives.size();
    arguments.userPtr = const_cast<TraceScene*>(&scene);
    setCallbacks(arguments);

    const BuildNode empty;
    const auto* root = primitives.empty() ? &empty : static_cast<const BuildNode*>(rtcBuildBVH(&arguments));
    embree::check(device.get(), "building the GPU's BVH");
    GpuBvh bvh;
    flatten(root->children[0] ? *root : BuildNode{{root, &empty}, {whole, whole}}, scene, bvh);
    return bvh;
}

}  // namespace kiln
