#include "kiln/gather/vulkan/device_tables.hpp"

#include <numeric>

#include "kiln/gather/sweeps.hpp"
#include "kiln/gather/vulkan/scene_pieces.hpp"

namespace kiln {
namespace {

using namespace kernel;

constexpr uint32_t kBindingTriangles = 0, kBindingInstances = 11;

// In blocks. A tile ends by waiting for its slowest, so a big GPU needs a large one. Vulkan promises 65,535 workgroups
// in a dispatch. Below the smallest, dispatch overhead dominates.
constexpr size_t kMaxTileBlocks = size_t(65535) * kWorkgroupSize, kMinTileBlocks = 1 << 10;

// A tile has half as many blocks as its job has points, which keeps down the memory for each texel. It may always have
// this many, or else this fraction of the device's memory.
constexpr size_t kAlwaysAllowedBlocks = 1 << 14;
constexpr double kAlwaysAllowedShare = 1.0 / 32;

constexpr uint32_t kUsualBlocksEach = 8;

// Assumes the maximum of spatial splits, and a node for every three triangles.
constexpr uint64_t kBvhBytesPerTriangle = (sizeof(LeafTriangle) + sizeof(BvhNode) / 3) * 5 / 4;

// The driver's BVH, with its input mesh and scratch space.
constexpr uint64_t kDriverBytesPerTriangle = 320;

// The driver builds this many triangles in one submission, which must end well within a watchdog's two seconds.
constexpr uint64_t kMaxTrianglesPerBuild = 1 << 19;

// Drivers round each allocation up.
constexpr uint64_t kPaddingBytes = kBindingCount * 4096;

size_t sumBytes(const SceneConstants& groups, bool atProbes) {
    return groups.sumCount * (atProbes ? sizeof(Harmonics) : sizeof(LightSum));
}

// The size of each of a tile's buffers, from kBindingPoints on.
using TileBytes = std::array<uint64_t, kBindingCount - kBindingPoints>;

// Where a point has several blocks, its sums follow theirs.
TileBytes tileBytes(uint64_t points, uint32_t blocksEach, const SceneConstants& groups, bool atProbes) {
    const uint64_t blocks = points * blocksEach, sums = blocks + (blocksEach > 1 ? points : 0);
    return {points * sizeof(GatherPoint),      blocks * sizeof(PointState),
            sums * sumBytes(groups, atProbes), sums * statCount(groups) * sizeof(float),
            2 * blocks * sizeof(uint32_t),     sizeof(SweepCounters)};
}

uint64_t totalOf(std::span<const uint64_t> bytes) { return std::accumulate(bytes.begin(), bytes.end(), uint64_t(0)); }

struct TileRoom {
    uint64_t freeBytes, bufferBytes, alwaysAllowedBytes;
};

// Buffers grow by more than is needed, since a job is often followed by a larger one.
TileBytes grown(TileBytes held, const TileBytes& needed, const TileBytes& most, const TileRoom& room) {
    constexpr uint64_t kGrowth = 4;
    for (size_t i = 0; i < held.size(); ++i) {
        if (held[i] < needed[i])
            held[i] = std::min({kGrowth * needed[i], most[i], std::max(room.bufferBytes, needed[i])});
    }
    return held;
}

// `each` is the tileBytes of one point.
size_t tileFor(size_t points, uint32_t blocksEach, std::span<const uint64_t> each, const TileRoom& room) {
    const uint64_t fitting = std::min(room.freeBytes / totalOf(each), room.bufferBytes / std::ranges::max(each));
    const uint64_t allowed = std::max(std::max((points + 1) / 2, kAlwaysAllowedBlocks) / blocksEach,
                                      room.alwaysAllowedBytes / totalOf(each));
    return tileSize(points, std::clamp<uint64_t>(std::min(fitting, allowed), kMinTileBlocks / blocksEach,
                                                 kMaxTileBlocks / blocksEach));
}

}  // namespace

void DeviceTables::bindTo(gpu::DescriptorSet& set) const {
    for (uint32_t binding = 0; binding < kBindingCount; ++binding) {
        const bool isDriverBvh = binding == kBindingNodes && driverBvh_.handle();
        isDriverBvh ? set.setAccelerationStructure(binding, driverBvh_.handle())
                    : set.setBuffer(binding, buffers_[binding]);
    }
}

void DeviceTables::setScene(const TraceScene& scene, const GpuBvh& bvh) {
    freeFrom(0);
    driverBvh_ = {};
    groups_ = scene.tables.constants;
    {
        const std::lock_guard lock(mutex_);
        peaks_ = {};
    }
    if (device_.tracesRays()) {
        buildDriversBvh(scene);
    } else {
        upload(kBindingLeafTriangles, bytesOf(bvh.triangles), "BVH's triangles");
    }
    upload(kBindingNodes, bytesOf(bvh.nodes), "BVH's nodes");
#define KILN_UPLOAD_TABLE(slot, Element, name, reader) upload(slot, bytesOf(scene.tables.name), "scene's " #name);
    KILN_SCENE_TABLES(KILN_UPLOAD_TABLE)
#undef KILN_UPLOAD_TABLE
    setCache({});
}

void DeviceTables::setCache(const RadianceCache& cache) {
    // Freeing and making a large tile takes as long as tracing it, so it stays unless its room may be needed.
    for (uint32_t binding = kBindingCacheInstances; binding < kBindingPoints; ++binding) buffers_.at(binding) = {};
    const uint64_t bytes =
        bytesOf(cache.layout.instances).size() + bytesOf(cache.layout.triangles).size() + bytesOf(cache.lux).size();
    if (bytesIn(0, kBindingCount) + bytes + kPaddingBytes > budgetBytes_) freeFrom(kBindingPoints);
    upload(kBindingCacheInstances, bytesOf(cache.layout.instances), "cache's instances");
    upload(kBindingCacheTriangles, bytesOf(cache.layout.triangles), "cache's coordinates");
    upload(kBindingCacheLux, bytesOf(cache.lux), "cache's texels");
    recordPeaks(true);
}

size_t DeviceTables::makeRoom(const GatherJob& job, uint32_t blocksEach, bool frugal) {
    const uint64_t taken = std::min(bytesIn(0, kBindingPoints) + kPaddingBytes, budgetBytes_);
    const TileRoom room{budgetBytes_ - taken, device_.info().maxBufferBytes, frugal ? 0 : alwaysAllowedBytes()};
    const size_t points = std::max<size_t>(
        tileFor(job.points.size(), blocksEach, tileBytes(1, blocksEach, groups_, job.atProbes), room), 1);
    const std::array needed = tileBytes(points, blocksEach, groups_, job.atProbes);
    std::array held = needed;
    for (size_t i = 0; i < held.size(); ++i) held[i] = buffers_[kBindingPoints + i].size();
    if (std::ranges::equal(held, needed, std::greater_equal())) return points;

    held = grown(held, needed, tileBytes(kMaxTileBlocks / blocksEach, blocksEach, groups_, job.atProbes), room);
    if (totalOf(held) > std::min(room.freeBytes, room.alwaysAllowedBytes)) {
        held = needed;
        freeFrom(kBindingPoints);
        checkRoomFor(totalOf(needed), "smallest tile");
    }
    constexpr std::array kContents{"points", "paths", "sums", "measures of noise", "lists of blocks", "tally"};
    for (size_t i = 0; i < needed.size(); ++i) {
        gpu::Buffer& buffer = buffers_[kBindingPoints + i];
        if (buffer.size() >= needed[i]) continue;
        buffer = {};
        buffer = {device_, held[i], kContents.at(i)};
    }
    recordPeaks(!job.atProbes);
    return points;
}

DeviceLimits DeviceTables::limits(const SceneSize& size, bool driversBvh) const {
    const uint64_t perTriangle =
        sizeof(PackedTriangle) + sizeof(CacheTriangle) + (driversBvh ? kDriverBytesPerTriangle : kBvhBytesPerTriangle);
    const uint64_t fixed = kPaddingBytes + (size.triangles + size.instances) * perTriangle + size.otherTableBytes +
                           size.texels * cacheStride(size.groups) * sizeof(vec3);
    const TileRoom room{budgetBytes_ - std::min(fixed, budgetBytes_), device_.info().maxBufferBytes,
                        alwaysAllowedBytes()};
    const auto bytesWith = [&](uint32_t blocksEach) {
        const size_t points = tileFor(size.texels, blocksEach, tileBytes(1, blocksEach, size.groups, false), room);
        return fixed + totalOf(tileBytes(points, blocksEach, size.groups, false));
    };
    const uint64_t minBytes =
        fixed + totalOf(tileBytes(kMinTileBlocks / 2, 2, size.groups, true)) + kMinTileBlocks / 2 * sizeof(GatherPoint);
    return {budgetBytes_, minBytes, std::max({minBytes, bytesWith(1), bytesWith(kUsualBlocksEach)}),
            tileFor(size.texels, 1, tileBytes(1, 1, size.groups, false), room)};
}

uint64_t DeviceTables::alwaysAllowedBytes() const { return uint64_t(kAlwaysAllowedShare * double(budgetBytes_)); }

GatherStatistics DeviceTables::statistics() const {
    const std::lock_guard lock(mutex_);
    return peaks_;
}

void DeviceTables::buildDriversBvh(const TraceScene& scene) {
    ScenePieces pieces(scene, std::min(kMaxTrianglesPerBuild, device_.info().maxBufferBytes / kDriverBytesPerTriangle));
    driverBvh_ = {staging_, pieces.size(), [&](size_t piece) { return pieces.meshOf(piece); }, pieces.instances(),
                  [&](uint64_t bytes) { checkRoomFor(bytes, "driver's BVH"); }};
    upload(kBindingLeafTriangles, bytesOf(pieces.triangleTable()), "BVH's triangles");
}

void DeviceTables::upload(uint32_t binding, ByteSpan bytes, std::string_view contents) {
    checkRoomFor(bytes.size(), contents);
    buffers_.at(binding) = staging_.upload(bytes, contents);
}

void DeviceTables::freeFrom(uint32_t binding) {
    for (; binding < kBindingCount; ++binding) buffers_.at(binding) = {};
}

uint64_t DeviceTables::bytesIn(uint32_t firstBinding, uint32_t endBinding) const {
    uint64_t bytes = firstBinding <= kBindingNodes && kBindingNodes < endBinding ? driverBvh_.allocatedBytes() : 0;
    for (uint32_t i = firstBinding; i < endBinding; ++i) bytes += buffers_.at(i).allocatedBytes();
    return bytes;
}

void DeviceTables::checkRoomFor(uint64_t bytes, std::string_view contents) const {
    if (const uint64_t total = bytesIn(0, kBindingCount) + bytes; total > budgetBytes_) {
        refuse(ErrorKind::Device, "with the {}, {} would hold {}, and its budget is {}", contents, device_.info().name,
               formatBytes(total), formatBytes(budgetBytes_));
    }
}

void DeviceTables::recordPeaks(bool ofTexels) {
    const uint64_t triangleBytes = buffers_[kBindingTriangles].allocatedBytes() +
                                   buffers_[kBindingInstances].allocatedBytes() +
                                   bytesIn(kBindingNodes, kBindingCacheLux);
    const std::lock_guard lock(mutex_);
    peaks_.triangleBytes = std::max(peaks_.triangleBytes, triangleBytes);
    if (ofTexels) peaks_.texelBytes = std::max(peaks_.texelBytes, bytesIn(kBindingCacheLux, kBindingCount));
    peaks_.deviceBytes = std::max(peaks_.deviceBytes, bytesIn(0, kBindingCount));
}

}  // namespace kiln
