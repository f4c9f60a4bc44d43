#pragma once

#include <unordered_map>

#include "kiln/gpu/uploader.hpp"
#include "kiln/scene/mesh.hpp"

namespace kiln {

struct GpuMesh {
    uint32_t firstVertex = 0, firstIndex = 0;
    uint32_t firstSkin = 0, firstTarget = 0;  ///< Offsets into Geometry::deforms.
    Bounds<vec3> bounds;
    std::vector<float> maxTargetOffsets;  ///< How far each morph target moves any vertex.
    uint64_t contentHash = 0;             ///< Of its vertices and indices.
};

/// The meshes that have been drawn, in three arrays on the device.
class Geometry {
public:
    explicit Geometry(gpu::Uploader& uploader)
        : vertices(uploader, "vertices"), indices(uploader, "indices"), deforms(uploader, "skins and morph targets") {}

    /// Uploads the mesh on first use. Throws a Failure if it is not valid.
    const GpuMesh& get(const std::shared_ptr<const Mesh>& mesh);

    void clear();

    gpu::Arena vertices, indices, deforms;

private:
    GpuMesh upload(const Mesh& mesh);

    std::unordered_map<std::shared_ptr<const Mesh>, GpuMesh> cache_;
};

}  // namespace kiln
