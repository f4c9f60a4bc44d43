#pragma once

#include <functional>
#include <memory>

#include "kiln/core/frames.hpp"
#include "kiln/kernel/tables.h"

namespace kiln {

// Internal types, which may change.
struct GatherJob;
struct GatherSums;
struct RadianceCache;
struct TraceScene;

namespace gpu {
struct DeviceInfo;
}

/// Totals since the scene was loaded.
struct GatherStatistics {
    FrameStatistics frames;

    // Peak use of GPU memory. All 0 on the CPU.
    uint64_t triangleBytes = 0;  ///< Triangle records and the BVH.
    uint64_t texelBytes = 0;     ///< The tile that is being gathered, and the radiance cache.
    uint64_t deviceBytes = 0;    ///< Both of the above, with textures, lights and the sky.
};

/// What a device's memory needs depend on.
struct SceneSize {
    uint64_t triangles = 0;        ///< In a large scene, those of a repeated mesh count once.
    uint64_t otherTableBytes = 0;  ///< Textures, lights and the sky.
    uint64_t texels = 0;           ///< Over all pages.
    kernel::SceneConstants groups{.groupCount = 1, .sumCount = 1};  ///< See groupLayoutOf.
    uint64_t instances = 0;                                         ///< The copies of those meshes.
};

/// Byte counts are of GPU memory, and all 0 on the CPU.
struct DeviceLimits {
    uint64_t memoryBudget = 0;
    uint64_t leastBytes = 0;  ///< With the smallest tiles. If that is over the budget, the scene cannot be baked.
    uint64_t bytes = 0;       ///< With the tiles that it would use.
    size_t pointsAtOnce = 0;  ///< The maximum points in a tile.
};

/// Which BVH traversal is used. Each gives the same bytes on every run, and they agree with each other statistically.
enum class Traversal {
    Auto,     ///< The faster: the driver's on a GPU with RT cores, and else Kiln's own wherever that runs.
    Builtin,  ///< Kiln's own. On a CPU it needs AVX2.
    Vendor,   ///< Embree's on the CPU, and the driver's ray-tracing pipelines on a GPU.
};

/// The names of the values, in order, as flags spell them.
constexpr std::array<const char*, 3> namesOf(Traversal /*any*/) { return {"auto", "builtin", "vendor"}; }

/// Called with the fraction of a job that is done, on the calling thread. It may throw a Failure to stop the job.
using GatherProgress = std::function<void(double)>;

/// The interface between the baker and a device: "gather these points over this range of samples".
/// A point's samples are added in order, so its sums do not depend on how the device cuts the work, or on other points.
/// Hosts make one and hand it to a bake. Of its functions, only `name`, `statistics` and `deviceLimits` are for them.
class Gatherer {
public:
    virtual ~Gatherer() = default;

    /// Such as "CPU (Embree 3.13.5, 8 threads)".
    virtual std::string name() const = 0;

    /// Null on the CPU.
    virtual const gpu::DeviceInfo* gpuInfo() const { return nullptr; }

    /// Builds what it takes to trace `scene`, in place of any earlier scene and cache.
    virtual Status load(std::shared_ptr<const TraceScene> scene) = 0;

    /// Paths read `cache` from now on. Null for none.
    virtual Status setCache(std::shared_ptr<const RadianceCache> cache) = 0;

    virtual Result<GatherSums> gather(const GatherJob& job, const GatherProgress& progress) = 0;

    /// From now on, work goes in frames of at most `rayBudget` rays, each when `pacer` lets it. With null, it goes as
    /// fast as the device can. The result is the same.
    virtual void pace(Pacer* pacer, uint64_t rayBudget) = 0;

    /// May be called on any thread, at any time.
    virtual GatherStatistics statistics() const = 0;

    /// An estimate, which needs no scene to be loaded.
    virtual DeviceLimits deviceLimits(const SceneSize& size) const = 0;
};

}  // namespace kiln
