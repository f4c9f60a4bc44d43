#pragma once

#include "kiln/core/math.hpp"
#include "kiln/gpu/courier.hpp"

namespace kiln::gpu {

/// The driver's own tree over one mesh, on a device that traces rays.
class AccelerationStructure {
public:
    /// Told the bytes that a build is about to hold. It may throw a Failure.
    using RoomCheck = std::function<void(std::uint64_t)>;

    AccelerationStructure() = default;

    /// Geometry 0 is the first `opaqueCount` triangles. Geometry 1 is the rest, and calls the any-hit shader.
    AccelerationStructure(Courier& courier, std::span<const vec3> vertices, std::span<const glm::uvec3> triangles,
                          std::uint32_t opaqueCount, const RoomCheck& checkRoom);

    /// Null if nothing was built.
    VkAccelerationStructureKHR handle() const { return top_.tree.get(); }
    std::size_t allocatedBytes() const { return bottom_.buffer.allocatedBytes() + top_.buffer.allocatedBytes(); }

private:
    struct Level {
        Buffer buffer;
        Owned<VkAccelerationStructureKHR> tree;
    };

    static Level build(Scheduler& scheduler, VkAccelerationStructureTypeKHR type,
                       std::span<const VkAccelerationStructureGeometryKHR> geometries,
                       std::span<const std::uint32_t> counts, const RoomCheck& checkRoom);

    Level bottom_, top_;
};

}  // namespace kiln::gpu
