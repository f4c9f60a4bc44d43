#pragma once

#include "kiln/io/gltf/document.hpp"

namespace kiln {

inline constexpr const char* kGpuInstancing = "EXT_mesh_gpu_instancing";
inline constexpr const char* kInstanceTint = "_COLOR_0";

/// Where an instance's light lies in its page: an offset for the mesh's lightmap UVs, and then a scale.
inline constexpr const char* kInstanceRectangle = "_KILN_RECTANGLE";

struct GpuInstance {
    dvec3 translation = dvec3(0);
    dvec4 rotation = dvec4(0, 0, 0, 1);
    dvec3 scale = dvec3(1);
    vec3 tint = vec3(1);  ///< Its _COLOR_0, by which three.js and Babylon.js multiply the base colour.
};

/// How many times a node places its mesh: 1 without EXT_mesh_gpu_instancing.
uint64_t countGpuInstances(const GltfDocument& document, const Field& node);

/// A node without the extension has one instance, with the identity transform.
std::vector<GpuInstance> readGpuInstances(const GltfDocument& document, const Field& node);

/// Moves a node's GPU instances into child nodes, one for each group of their numbers, and returns those. A child with
/// one instance that has only a transform becomes an ordinary node.
std::vector<uint32_t> splitGpuInstances(GltfDocument& document, uint32_t node,
                                        std::span<const std::vector<uint32_t>> groups);

/// Takes the extension off the document's lists if no node has it.
void undeclareUnusedGpuInstancing(GltfDocument& document);

/// Does nothing if the node has no such attribute, or no other.
void removeInstanceAttribute(Json& node, const char* name);

}  // namespace kiln
