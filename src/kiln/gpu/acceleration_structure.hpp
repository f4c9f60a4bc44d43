#pragma once

#include "kiln/core/math.hpp"
#include "kiln/gpu/staging_buffer.hpp"

namespace kiln::gpu {

/// A top-level acceleration structure (TLAS) over one bottom-level structure (BLAS) for each mesh. Each BLAS is built
/// in a submission of its own, so small meshes bound both a submission's time and the scratch space.
class AccelerationStructure {
public:
    /// Geometry 0 is the first `opaqueCount` triangles. Geometry 1 is the rest, and calls the any-hit shader.
    struct Mesh {
        std::vector<vec3> vertices;
        std::vector<glm::uvec3> triangles;
        std::uint32_t opaqueCount = 0;
    };

    struct Instance {
        std::uint32_t mesh = 0;
        std::uint32_t customIndex = 0;  ///< 24 bits.
        glm::mat4x3 transform{1};
    };

    /// Called with the bytes that a build is about to hold. It may throw a Failure.
    using RoomCheck = std::function<void(std::uint64_t)>;

    AccelerationStructure() = default;

    AccelerationStructure(StagingBuffer& staging, std::size_t meshCount, const std::function<Mesh(std::size_t)>& meshAt,
                          std::span<const Instance> instances, const RoomCheck& checkRoom);

    /// Null if nothing was built.
    VkAccelerationStructureKHR handle() const { return top_.tree.get(); }
    std::size_t allocatedBytes() const;

private:
    struct Level {
        Buffer buffer;
        Owned<VkAccelerationStructureKHR> tree;
    };

    static Level buildBottom(StagingBuffer& staging, const Mesh& mesh, const RoomCheck& checkRoom);
    static Level build(Scheduler& scheduler, VkAccelerationStructureTypeKHR type,
                       std::span<const VkAccelerationStructureGeometryKHR> geometries,
                       std::span<const std::uint32_t> counts, const RoomCheck& checkRoom);

    std::vector<Level> bottoms_;
    Level top_;
};

}  // namespace kiln::gpu
