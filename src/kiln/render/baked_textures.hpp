#pragma once

#include <map>

#include "kiln/baked/baked_lighting.hpp"
#include "kiln/render/geometry.hpp"
#include "kiln/render/records.h"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// Baked light on the GPU: lightmap pages, probes, and the meshes that were split along their charts' seams.
class BakedTextures {
public:
    /// What to draw in place of a receiver's own triangles.
    struct Receiver {
        std::shared_ptr<const Mesh> mesh;
        std::shared_ptr<const Mesh> drawn;         ///< `mesh`, or its subdivision.
        std::shared_ptr<const Material> oneSided;  ///< For the triangles from `firstOneSided` on.
        uint32_t firstOneSided = 0;
        uint32_t number = 0;  ///< Index into the layout's receivers.
        uint32_t firstLightmapVertex = 0, firstIndex = 0;
    };

    explicit BakedTextures(gpu::Uploader& uploader)
        : lightmapVertices(uploader, "lightmap UVs"),
          indices(uploader, "charts' indices"),
          probes(uploader, "probes"),
          probeFires(uploader, "probes' fires"),
          probeTree(uploader, "probes' tree"),
          uploader_(uploader) {}

    void set(const Scene& scene, std::shared_ptr<const BakedLighting> lighting);

    /// Uploads the lighting from the last `set`, unless it is uploaded already.
    void flush();

    /// Null if no lighting is set.
    const BakedLighting* lighting() const { return lighting_.get(); }
    const Receiver* receiverOf(InstanceId id, const Mesh& mesh) const;
    /// Index among the baked fires, or kNone if the fire was not baked.
    uint32_t indexOfFire(uint32_t id) const;

    /// Changes with each `set`.
    uint64_t version() const { return version_; }
    kernel::BakedRecord record(dvec3 origin) const;

    gpu::Arena lightmapVertices, indices, probes, probeFires, probeTree;
    gpu::DeviceImage lightmaps, extraMaps, probeVisibility, reflections;

private:
    void uploadReceivers();
    void uploadPages(const BakedLighting& lighting);
    void uploadProbes(const ProbeGrid& grid, std::span<const uint8_t> reflectionOfProbe);
    void uploadReflections(const BakedReflections& baked);

    gpu::Uploader& uploader_;
    std::shared_ptr<const BakedLighting> lighting_;
    std::map<InstanceId, Receiver> receivers_;
    std::unordered_map<uint32_t, uint32_t> fireIndices_;
    uint64_t version_ = 1, uploaded_ = 0;
    kernel::BakedRecord record_{};
};

}  // namespace kiln
