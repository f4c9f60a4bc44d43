#include "kiln/gpu/acceleration_structure.hpp"

#include <bit>

namespace kiln::gpu {

AccelerationStructure::AccelerationStructure(StagingBuffer& staging, size_t meshCount,
                                             const std::function<Mesh(size_t)>& meshAt,
                                             std::span<const Instance> instances, const RoomCheck& checkRoom) {
    const Device& device = staging.scheduler().device();
    const RoomCheck checkRoomBeside = [&](uint64_t bytes) { checkRoom(allocatedBytes() + bytes); };
    std::vector<VkDeviceAddress> addresses;
    for (size_t i = 0; i < meshCount; ++i) {
        bottoms_.push_back(buildBottom(staging, meshAt(i), checkRoomBeside));
        const VkAccelerationStructureDeviceAddressInfoKHR bottom{
            VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr, bottoms_.back().tree.get()};
        addresses.push_back(device.vk().vkGetAccelerationStructureDeviceAddressKHR(device.handle(), &bottom));
    }
    std::vector<VkAccelerationStructureInstanceKHR> records;
    for (const auto& [mesh, customIndex, transform] : instances) {
        records.push_back({.transform = std::bit_cast<VkTransformMatrixKHR>(glm::transpose(transform)),
                           .instanceCustomIndex = customIndex,
                           .mask = 0xff,
                           .accelerationStructureReference = addresses.at(mesh)});
    }
    checkRoomBeside(bytesOf(records).size());
    const Buffer list = staging.upload(bytesOf(records), "instances");
    VkAccelerationStructureGeometryKHR whole{.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
                                             .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR};
    whole.geometry.instances = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                                .data = {list.address()}};
    top_ = build(staging.scheduler(), VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, {&whole, 1},
                 std::array{uint32_t(records.size())}, checkRoomBeside);
}

size_t AccelerationStructure::allocatedBytes() const {
    size_t bytes = top_.buffer.allocatedBytes();
    for (const Level& bottom : bottoms_) bytes += bottom.buffer.allocatedBytes();
    return bytes;
}

AccelerationStructure::Level AccelerationStructure::buildBottom(StagingBuffer& staging, const Mesh& mesh,
                                                                const RoomCheck& checkRoom) {
    const auto& [vertices, triangles, opaqueCount] = mesh;
    const uint64_t meshBytes = bytesOf(vertices).size() + bytesOf(triangles).size();
    checkRoom(meshBytes);
    const Buffer positions = staging.upload(bytesOf(vertices), "vertices"),
                 indices = staging.upload(bytesOf(triangles), "triangles");
    std::array<VkAccelerationStructureGeometryKHR, 2> parts{};
    for (uint32_t part = 0; part < parts.size(); ++part) {
        parts[part] = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
                       .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
                       .flags = part == 0 ? VkGeometryFlagsKHR(VK_GEOMETRY_OPAQUE_BIT_KHR) : 0};
        const uint32_t first = opaqueCount < triangles.size() ? part * opaqueCount : 0;
        parts[part].geometry.triangles = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                                          .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                                          .vertexData = {positions.address()},
                                          .vertexStride = sizeof(vec3),
                                          .maxVertex = uint32_t(vertices.size() - 1),
                                          .indexType = VK_INDEX_TYPE_UINT32,
                                          .indexData = {indices.address() + first * sizeof(glm::uvec3)}};
    }
    return build(staging.scheduler(), VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, parts,
                 std::array{opaqueCount, uint32_t(triangles.size()) - opaqueCount},
                 [&](uint64_t bytes) { checkRoom(meshBytes + bytes); });
}

AccelerationStructure::Level AccelerationStructure::build(
    Scheduler& scheduler, VkAccelerationStructureTypeKHR type,
    std::span<const VkAccelerationStructureGeometryKHR> geometries, std::span<const uint32_t> counts,
    const RoomCheck& checkRoom) {
    const Device& device = scheduler.device();
    const Api& vk = device.vk();
    VkAccelerationStructureBuildGeometryInfoKHR work{
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = type,
        .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
        .geometryCount = uint32_t(geometries.size()),
        .pGeometries = geometries.data()};
    VkAccelerationStructureBuildSizesInfoKHR sizes{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    vk.vkGetAccelerationStructureBuildSizesKHR(device.handle(), VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &work,
                                               counts.data(), &sizes);
    const uint32_t alignment = device.physical().rayTracingAlignment;
    checkRoom(sizes.accelerationStructureSize + sizes.buildScratchSize + alignment);

    Level level{Buffer(device, sizes.accelerationStructureSize, "driver's BVH")};
    level.tree = device.make(vk.vkCreateAccelerationStructureKHR, vk.vkDestroyAccelerationStructureKHR,
                             {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                              .buffer = level.buffer.handle(),
                              .size = sizes.accelerationStructureSize,
                              .type = type},
                             "making its BVH");
    const Buffer scratch(device, sizes.buildScratchSize + alignment, "driver's working");
    work.dstAccelerationStructure = level.tree.get();
    work.scratchData.deviceAddress = roundUp(scratch.address(), alignment);
    std::vector<VkAccelerationStructureBuildRangeInfoKHR> ranges;
    for (const uint32_t count : counts) ranges.push_back({count});
    const auto record = [&, first = ranges.data()](VkCommandBuffer commands) {
        vk.vkCmdBuildAccelerationStructuresKHR(commands, 1, &work, &first);
    };
    scheduler.issue(0, record).value();
    scheduler.finish().value();
    return level;
}

}  // namespace kiln::gpu
