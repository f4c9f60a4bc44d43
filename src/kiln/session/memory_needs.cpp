#include "kiln/session/memory_needs.hpp"

#include <numeric>
#include <set>

#include "kiln/core/bytes.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/kernel/groups.h"
#include "kiln/platform/platform.hpp"
#include "kiln/probes/probe_placement.hpp"
#include "kiln/reflections/probe_selection.hpp"
#include "kiln/scene/texture_cache.hpp"

namespace kiln {
namespace {

// Fitted to measured peaks, and rounded up.
constexpr uint64_t kBytesPerTriangle = 260, kBytesPerTriangleOnGpu = 400;  // Of SceneSize::triangles.
constexpr uint64_t kBytesPerInstancedTriangle = 48;  // For its UVs, and its place in the cache and among the seams.
constexpr uint64_t kBytesPerInstance = 4096;         // With its charts.
constexpr uint64_t kBytesPerMeshTriangle = 240;      // Extra, once for each mesh.
constexpr uint64_t kBytesPerTriangleToRebake = 120;  // Extra, for the earlier scene.
constexpr uint64_t kEncodingBytesPerTexel = 20;      // Needed only once the BVHs are gone.
constexpr uint64_t kBulkBytesPerTexel = 300;         // Can be spilled to disk.
constexpr uint64_t kBulkBytesPerSum = 112, kBulkBytesPerClass = 20;  // Extra, for light groups and fires.
constexpr uint64_t kBytesPerProbe = 4096;
constexpr uint64_t kBytesForReflections = 40 << 20, kBytesPerCapturedGroup = 2 << 20;

constexpr uint64_t kBytesForGpu = 160 << 20;  // Its compiler, and the staging buffer.

// For the radiance cache, and later the pages. Capturing reflections takes both.
uint64_t bytesPerTexel(const BakeSettings& settings, const SceneSize& size, bool exportsFiles, bool reflects) {
    const uint64_t extraMaps = 2 * reflects + settings.directional + settings.contactOcclusionMetres.has_value() +
                               (size.groups.sumCount > size.groups.groupCount);
    const uint64_t vectors = kernel::cacheStride(size.groups);
    return 20 + (vectors > 1 ? 20 * vectors : 0) + (reflects ? sizeof(vec3) * vectors : 0) + 8 * extraMaps +
           (exportsFiles ? 24 : 0) + (settings.denoiser == Denoiser::Oidn ? 48 : 0);
}

uint64_t meshTriangles(const Scene& scene) {
    std::set<const Mesh*> meshes;
    uint64_t count = 0;
    for (const Instance& instance : scene.instances)
        count += meshes.insert(instance.mesh.get()).second ? instance.mesh->triangleCount() : 0;
    return count;
}

// The peak for decoding textures, one at a time on each thread.
uint64_t decodingBytes(const Scene& scene) {
    std::vector<std::shared_ptr<const Texture>> textures;
    for (const Instance& instance : scene.instances) appendTextures(instance.material.get(), textures);
    std::vector<uint64_t> bytes;
    for (const auto& texture : std::set(textures.begin(), textures.end())) {
        // With its row sums, and a reduced copy in floats.
        constexpr uint64_t kMaxTexelCount = uint64_t(TextureChannel::kShadowSide) * TextureChannel::kShadowSide;
        bytes.push_back(texture->pixelCount * (sizeof(Rgba8) + 1) +
                        std::min(texture->pixelCount, kMaxTexelCount) * sizeof(vec4));
    }
    std::sort(bytes.rbegin(), bytes.rend());
    bytes.resize(size_t(threadCount()));
    return std::accumulate(bytes.begin(), bytes.end(), uint64_t(0));
}

// All that cannot be spilled.
uint64_t residentBytes(const MemoryLoad& load) {
    const auto& [scene, settings, size, machine, device, rebakes] = load;
    const bool onGpu = device && device->gpuInfo();
    const uint64_t probes = layOutProbes(scene, settings.probeSpacingMetres)->maxProbes();
    const bool reflects = bakesReflections(scene, settings);
    const uint64_t each =
        (onGpu ? kBytesPerTriangleOnGpu : kBytesPerTriangle) + (rebakes ? kBytesPerTriangleToRebake : 0);
    // A large scene stores a repeated mesh once.
    const uint64_t placed = placedTriangles(scene), stored = size.instances > 0 ? size.triangles : placed;
    const uint64_t geometry =
        stored * each + (placed - stored) * kBytesPerInstancedTriangle + size.instances * kBytesPerInstance;
    const uint64_t baking = std::max(geometry, size.texels * kEncodingBytesPerTexel) +
                            meshTriangles(scene) * kBytesPerMeshTriangle +
                            size.texels * bytesPerTexel(settings, size, machine.exportsFiles, reflects) +
                            (reflects ? kBytesForReflections + kBytesPerCapturedGroup * size.groups.sumCount : 0) +
                            probes * kBytesPerProbe * size.groups.sumCount;
    // In coarse steps, so that the amount that one run asks for is enough for the next.
    const uint64_t held = machine.capsProcess ? roundUp(platform::peakResidentBytes(), 16 << 20) : 0;
    return held + 4 * size.otherTableBytes + (onGpu ? kBytesForGpu : 0) + std::max(decodingBytes(scene), baking);
}

}  // namespace

MemoryNeeds estimateMemory(const MemoryLoad& load) {
    const SceneSize& size = load.size;
    const uint64_t bulk = kBulkBytesPerTexel + kBulkBytesPerSum * (size.groups.sumCount - 1) +
                          kBulkBytesPerClass * kernel::fireClassesOf(size.groups);
    const uint64_t resident = residentBytes(load), least = resident + Spill::minBudgetBytes();
    const uint64_t whole = std::max(least, resident + size.texels * bulk);
    return {whole, std::max(platform::limits().mapsFiles ? least : whole,
                            load.device ? load.device->deviceLimits(size).leastBytes : 0)};
}

uint64_t memoryCapOf(const MachineOptions& machine) {
    return std::min(machine.memoryBytes.value_or(kNoMemoryCap), platform::limits().memoryBytes);
}

std::unique_ptr<Spill> keepWithinCap(const MemoryLoad& load, Progress& progress) {
    const MachineOptions& machine = load.machine;
    const uint64_t cap = memoryCapOf(machine);
    if (cap == kNoMemoryCap) return nullptr;
    const MemoryNeeds needs = estimateMemory(load);
    if (needs.leastBytes > cap && !platform::limits().mapsFiles)
        refuse(ErrorKind::OutOfMemory,
               "this bake needs about {} of memory, and has {} here: choose a lower quality or size, or use a native "
               "build of Kiln",
               formatBytes(needs.leastBytes), formatBytes(cap));
    if (needs.leastBytes > cap)
        refuse(ErrorKind::OutOfMemory, "this bake needs {} even in tiles, and the memory cap is {}",
               formatBytes(needs.leastBytes), formatBytes(cap));
    if (needs.bytes <= cap) return nullptr;
    progress.note(fmt::format("baking in tiles, to keep within {}", formatBytes(cap)));
    if (machine.capsProcess) platform::releaseFreedBlocksFrom(Spill::kMinSpilledBytes);
    std::error_code ignored;
    return std::make_unique<Spill>(
        machine.spillFolder.empty() ? std::filesystem::temp_directory_path(ignored) : machine.spillFolder,
        cap - std::min(cap, residentBytes(load)));
}

}  // namespace kiln
