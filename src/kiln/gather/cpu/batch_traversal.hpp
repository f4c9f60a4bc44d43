#pragma once

#include "kiln/trace/geometry_index.hpp"

namespace kiln {

/// BVH traversal on the CPU. Rays come in batches, so that one ray's memory latency is hidden by work on the others.
/// Hits are watertight, and a cutout's holes are never hits. Safe to call from many threads.
class BatchTraversal {
public:
    static constexpr size_t kMaxRays = 64;

    virtual ~BatchTraversal() = default;

    /// Ties are broken by kernel::isBetterHit.
    virtual void closestHits(std::span<const kernel::Ray> rays, kernel::Hit* hits) const = 0;

    /// Writes kernel::kRayClear, kRayFiltered or kRayBlocked for each ray.
    virtual void anyHits(std::span<const kernel::Ray> rays, uint32_t* found) const = 0;
};

/// One ray after another, through Embree.
std::unique_ptr<BatchTraversal> makeEmbreeTraversal(const std::shared_ptr<const TraceScene>& scene);

/// The instructions that Kiln's own traversal uses on this CPU, such as "AVX2". Null if it cannot run here.
const char* wideTraversalName();
inline bool hasWideTraversal() { return wideTraversalName() != nullptr; }

/// Kiln's own traversal. `scene` must outlive it. Throws a Failure if this CPU cannot run it or the BVH build fails.
std::unique_ptr<BatchTraversal> makeWideTraversal(const TraceScene& scene);

}  // namespace kiln
