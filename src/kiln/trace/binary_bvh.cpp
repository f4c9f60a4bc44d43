#include "kiln/trace/binary_bvh.hpp"

#include "kiln/core/lanes.hpp"
#include "kiln/trace/embree_api.hpp"

namespace kiln {
namespace {

using InnerNode = BinaryBvh::InnerNode;
using Leaf = BinaryBvh::Leaf;
using Node = BinaryBvh::Node;

Bounds<vec3> fromEmbree(const RTCBounds& b) {
    return {{b.lower_x, b.lower_y, b.lower_z}, {b.upper_x, b.upper_y, b.upper_z}};
}

template <class Kind>
Kind* allocate(RTCThreadLocalAllocator allocator) {
    return new (rtcThreadLocalAlloc(allocator, sizeof(Kind), alignof(Kind))) Kind;
}

InnerNode& innerNodeAt(void* node) { return *static_cast<InnerNode*>(static_cast<Node*>(node)); }

// A spatial split: the bounds of a triangle's parts on each side of an axis-aligned plane.
void splitTriangle(const RTCBuildPrimitive* primitive, unsigned dimension, float position, RTCBounds* left,
                   RTCBounds* right, void* scene) {
    Triangle3 corners = static_cast<const TraceScene*>(scene)->corners(primitive->primID);
    const auto along = [&](size_t corner) { return (&corners[corner].x)[dimension]; };
    for (const size_t first : {0, 1, 0}) {
        if (along(first) > along(first + 1)) std::swap(corners[first], corners[first + 1]);
    }
    const auto crossing = [&](size_t from, size_t to) {
        const double t = (double(position) - along(from)) / (double(along(to)) - along(from));
        return lanesOf(glm::mix(dvec3(corners[from]), dvec3(corners[to]), t > 0 ? std::min(t, 1.0) : 0));
    };
    const bool middleIsLeft = along(1) < position;
    const Lanes a = crossing(0, 2), b = middleIsLeft ? crossing(1, 2) : crossing(0, 1), middle = lanesOf(corners[1]);
    const auto write = [&](RTCBounds* side, Lanes c, Lanes d) {
        const Lanes low = greater(lesser(lesser(a, b), lesser(c, d)),
                                  Lanes{primitive->lower_x, primitive->lower_y, primitive->lower_z});
        const Lanes high = lesser(greater(greater(a, b), greater(c, d)),
                                  Lanes{primitive->upper_x, primitive->upper_y, primitive->upper_z});
        *side = {low[0], low[1], low[2], 0, high[0], high[1], high[2], 0};
    };
    write(left, lanesOf(corners[0]), middleIsLeft ? middle : a);
    write(right, lanesOf(corners[2]), middleIsLeft ? a : middle);
}

void setCallbacks(RTCBuildArguments& arguments) {
    arguments.createNode = [](RTCThreadLocalAllocator allocator, unsigned, void*) -> void* {
        return static_cast<Node*>(allocate<InnerNode>(allocator));
    };
    arguments.setNodeChildren = [](void* node, void** children, unsigned count, void*) {
        for (unsigned i = 0; i < count; ++i) innerNodeAt(node).children[i] = static_cast<Node*>(children[i]);
    };
    arguments.setNodeBounds = [](void* node, const RTCBounds** bounds, unsigned count, void*) {
        for (unsigned i = 0; i < count; ++i) innerNodeAt(node).boxes[i] = fromEmbree(*bounds[i]);
    };
    arguments.createLeaf = [](RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* primitives, size_t count,
                              void*) -> void* {
        Leaf* leaf = allocate<Leaf>(allocator);
        for (size_t i = 0; i < count; ++i) leaf->triangles.at(leaf->triangleCount++) = primitives[i].primID;
        return static_cast<Node*>(leaf);
    };
    arguments.splitPrimitive = splitTriangle;
}

RTCBuildPrimitive primitiveOf(const Bounds<vec3>& box, uint32_t index) {
    return {box.low.x, box.low.y, box.low.z, 0, box.high.x, box.high.y, box.high.z, index};
}

}  // namespace

struct BinaryBvh::Handles {
    embree::Device device = embree::openDevice();
    std::unique_ptr<RTCBVHTy, decltype(&rtcReleaseBVH)> builder{rtcNewBVH(device.get()), rtcReleaseBVH};

    // Spatial splits need the triangles' scene, and may use up the vector's spare capacity.
    Node* build(std::vector<RTCBuildPrimitive>& primitives, SahParameters leaves, const TraceScene* toSplit) const {
        if (primitives.empty()) return nullptr;
        RTCBuildArguments arguments = rtcDefaultBuildArguments();
        arguments.buildQuality = toSplit ? RTC_BUILD_QUALITY_HIGH : RTC_BUILD_QUALITY_MEDIUM;
        arguments.maxBranchingFactor = 2;
        arguments.maxDepth = kMaxDepth - 1;
        arguments.maxLeafSize = leaves.maxTriangles;
        arguments.sahBlockSize = leaves.sahBlockSize;
        arguments.traversalCost = leaves.traversalCost;
        arguments.bvh = builder.get();
        arguments.primitiveCount = primitives.size();
        primitives.resize(primitives.capacity());
        arguments.primitives = primitives.data();
        arguments.primitiveArrayCapacity = primitives.size();
        arguments.userPtr = const_cast<TraceScene*>(toSplit);
        setCallbacks(arguments);
        auto* root = static_cast<Node*>(rtcBuildBVH(&arguments));
        embree::check(device.get(), "building a BVH");
        return root;
    }
};

BinaryBvh::BinaryBvh(const TraceScene& scene, std::span<const TriangleRun> runs, SahParameters leaves)
    : handles_(std::make_unique<Handles>()) {
    size_t count = 0;
    for (const TriangleRun run : runs) count += run.count;
    std::vector<RTCBuildPrimitive> primitives;
    primitives.reserve(count + count / 4);
    for (const TriangleRun run : runs) {
        for (uint32_t t = run.first; t < run.end(); ++t) {
            if (scene.tables.triangles[t].normal == vec3(0)) continue;
            Bounds<vec3> box;
            for (const vec3 corner : scene.corners(t)) box.add(corner);
            primitives.push_back(primitiveOf(box, t));
            bounds_.add(box);
        }
    }
    root_ = handles_->build(primitives, leaves, &scene);
}

BinaryBvh::BinaryBvh(const TraceScene& scene) : handles_(std::make_unique<Handles>()) {
    std::vector<RTCBuildPrimitive> primitives;
    primitives.reserve(scene.copies.size());
    for (uint32_t i = 1; i < scene.copies.size(); ++i) {
        primitives.push_back(primitiveOf(scene.copies[i].box, i));
        bounds_.add(scene.copies[i].box);
    }
    root_ = handles_->build(primitives, {1}, nullptr);
}

BinaryBvh::~BinaryBvh() = default;

}  // namespace kiln
