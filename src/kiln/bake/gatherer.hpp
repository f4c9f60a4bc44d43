#pragma once

#include <functional>
#include <span>

#include "kiln/bake/trace_scene.hpp"
#include "kiln/baked/probes.hpp"
#include "kiln/core/bulk.hpp"
#include "kiln/core/frames.hpp"
#include "kiln/kernel/gather_point.h"
#include "kiln/scene/ray_query.hpp"

namespace kiln {

using kernel::GatherPoint;
using kernel::LightSum;

/// Light from an earlier round, which a path reads where it lands instead of going on.
struct RadianceCache {
    uint32_t pageSize = 0;
    std::vector<kernel::CacheTriangle> triangles;  ///< For each traced triangle.
    BulkVector<vec3> lux;  ///< kernel::cacheStride for each texel. Negative where a path must not rely on it.
};

/// The first two are estimates of disjoint parts of the light, so their means add up to the whole.
enum class GatherPass : uint32_t {
    Direct = kernel::kPassDirect,        ///< Shadow rays to lights, emitters and the bright parts of the sky.
    Paths = kernel::kPassPaths,          ///< Cosine rays: all bounces, and the rest of the emitters and the sky.
    Shadow = kernel::kPassShadow,        ///< One light. In lux, x is the brightness that arrives and y what was aimed.
    Occlusion = kernel::kPassOcclusion,  ///< Short cosine rays. Each adds the share of white that gets through.
};

struct GatherJob {
    GatherPass pass = GatherPass::Direct;
    std::span<const GatherPoint> points;
    uint32_t firstSample = 0;
    uint32_t sampleCount = 0;
    uint32_t seed = 0;
    uint32_t maxBounces = 0;
    uint32_t runLength = 1;  ///< Samples that are added up before their brightness is squared. A power of two.
    uint32_t light = 0;      ///< For Shadow.
    float reachMetres = 0;   ///< For Occlusion.
    bool atProbes = false;   ///< The points have no normal, and their light comes back as harmonics.
};

/// Sums over a job's samples.
struct GatherSums {
    BulkVector<LightSum> light;       ///< The scene's sumCount for each point: see kernel/groups.h.
    BulkVector<Harmonics> harmonics;  ///< In its place, at probes.
    BulkVector<float> measures;       ///< kernel::measureCount for each point.
    uint64_t rays = 0;
};

/// Since a scene was loaded.
struct GatherStatistics {
    FrameStatistics frames;

    // The most that was held in a GPU's own memory. All 0 on the CPU.
    uint64_t triangleBytes = 0;  ///< Their records and the BVH.
    uint64_t texelBytes = 0;     ///< The tile that is being gathered, and the radiance cache.
    uint64_t deviceBytes = 0;    ///< Those, and textures, lights and the sky.
};

/// What a device's needs depend on.
struct SceneSize {
    uint64_t triangles = 0;
    uint64_t otherTableBytes = 0;                                   ///< Textures, lights and the sky.
    uint64_t texels = 0;                                            ///< Of all pages.
    kernel::SceneConstants groups{.groupCount = 1, .sumCount = 1};  ///< See groupLayoutOf.
};

/// The bytes are a GPU's own, and all 0 on the CPU.
struct DeviceLimits {
    uint64_t memoryBudget = 0;
    uint64_t leastBytes = 0;  ///< With the smallest tiles. If that is over the budget, the scene cannot be baked.
    uint64_t bytes = 0;       ///< With the tiles that it would use.
    size_t pointsAtOnce = 0;  ///< The most in a tile.
};

/// What finds a ray's hits. For one choice the bytes are always the same; between them they agree statistically.
enum class Traversal {
    Auto,     ///< The faster: the driver's on a GPU with RT cores, and else Kiln's own wherever that runs.
    Builtin,  ///< Kiln's own. On a CPU it needs AVX2.
    Vendor,   ///< Embree's on the CPU, and the driver's ray-tracing pipelines on a GPU.
};

/// The names of the values, in order, as flags spell them.
constexpr std::array<const char*, 3> namesOf(Traversal /*any*/) { return {"auto", "builtin", "vendor"}; }

/// Told the fraction of a job that is done, on the calling thread. It may throw a Failure to stop the job.
using GatherProgress = std::function<void(double)>;

/// The seam between the baker and a device: "gather these points over this range of samples".
/// A point's samples are added in order, so its sums do not depend on how the device cuts the work, or on other points.
class Gatherer {
public:
    virtual ~Gatherer() = default;

    /// Such as "CPU (Embree 3.13.5, 8 threads)".
    virtual std::string name() const = 0;

    /// Builds what it takes to trace `scene`, in place of any earlier scene and cache.
    virtual Status load(std::shared_ptr<const TraceScene> scene) = 0;

    /// For the scene that was loaded last. The first call may build it, and so may throw a Failure.
    virtual const RayQuery& rayQuery() const = 0;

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
