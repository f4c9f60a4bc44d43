// What the baker asks of a Gatherer, and what it gets back.
#pragma once

#include "kiln/baked/probes.hpp"
#include "kiln/core/bulk.hpp"
#include "kiln/gather/gatherer.hpp"
#include "kiln/kernel/path.h"
#include "kiln/trace/trace_scene.hpp"

namespace kiln {

using kernel::GatherPoint;
using kernel::LightSum;

/// Where the traced triangles lie in the lightmap.
struct CacheLayout {
    uint32_t pageSize = 0;
    std::vector<kernel::CacheInstance> instances;  ///< For each of the scene's tables.instances.
    BulkVector<kernel::CacheTriangle> triangles{BulkAllocator<kernel::CacheTriangle>(BulkMemory())};

    const kernel::CacheTriangle& rootOf(const kernel::Hit& hit) const {
        return triangles[hit.triangle + instances[hit.instance].nodeOffset];
    }

    /// The texel on one side of a hit, or kNone.
    uint32_t texelAt(const kernel::Hit& hit, bool front) const {
        const kernel::CacheTriangle* node = &rootOf(hit);
        while (kernel::isInnerNode(*node)) node = &triangles[kernel::childOf(*node, hit.barycentrics, front)];
        return kernel::cacheTexelOf(*node, instances[hit.instance], hit.barycentrics, front, pageSize);
    }
};

/// Irradiance from an earlier round. A path that lands on a cached texel reads it and ends there. Never spilled to
/// disk, since rays read it at random.
struct RadianceCache {
    CacheLayout layout;

    /// kernel::cacheStride entries a texel, negative where invalid.
    BulkVector<vec3> lux{BulkAllocator<vec3>(BulkMemory())};
};

/// Direct and Paths estimate disjoint parts of the light, so their means add up to the whole.
enum class GatherPass : uint32_t {
    Direct = kernel::kPassDirect,        ///< Next-event estimation: lights, emitters and the bright parts of the sky.
    Paths = kernel::kPassPaths,          ///< Path tracing: all bounces, and the BRDF's MIS part of direct light.
    Shadow = kernel::kPassShadow,        ///< One light. lux.x is its shadowed brightness, and lux.y its unshadowed.
    Occlusion = kernel::kPassOcclusion,  ///< Ambient occlusion. Each short cosine ray adds its transmittance.
};

struct GatherJob {
    GatherPass pass = GatherPass::Direct;
    std::span<const GatherPoint> points;
    uint32_t firstSample = 0;
    uint32_t sampleCount = 0;
    uint32_t seed = 0;
    uint32_t maxBounces = 0;
    uint32_t batchSize = 1;  ///< Samples that are added up before their brightness is squared. A power of two.
    uint32_t light = 0;      ///< For Shadow.
    float reachMetres = 0;   ///< For Occlusion.
    bool atProbes = false;   ///< The points have no normal, and their light comes back as harmonics.
};

/// Sums over a job's samples.
struct GatherSums {
    BulkVector<LightSum> light;       ///< The scene's sumCount for each point: see kernel/groups.h.
    BulkVector<Harmonics> harmonics;  ///< Replaces `light` at probes.
    BulkVector<float> stats;          ///< kernel::statCount for each point.
    uint64_t rays = 0;
};

}  // namespace kiln
