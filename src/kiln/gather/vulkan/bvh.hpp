#pragma once

#include "kiln/bake/trace_scene.hpp"
#include "kiln/gather/vulkan/interface.h"

namespace kiln {

/// The tree that traversal.glsl walks. Node 0 is the root, even of an empty scene.
struct GpuBvh {
    std::vector<kernel::BvhNode> nodes;
    std::vector<kernel::LeafTriangle> triangles;
};

/// Throws a Failure if Embree's builder does.
GpuBvh buildGpuBvh(const TraceScene& scene);

}  // namespace kiln
