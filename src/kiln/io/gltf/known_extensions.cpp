// To add an extension, follow the steps at the top of known_extensions.hpp.
#include "kiln/io/gltf/known_extensions.hpp"

#include <algorithm>
#include <set>

namespace kiln {

bool isKnownExtension(std::string_view name) {
    static const std::set<std::string_view> kKnown{"CESIUM_primitive_outline",
                                                   "EXT_instance_features",
                                                   "EXT_lights_area",
                                                   "EXT_lights_ies",
                                                   "EXT_mesh_features",
                                                   "EXT_mesh_gpu_instancing",
                                                   "EXT_mesh_manifold",
                                                   "EXT_mesh_primitive_edge_visibility",
                                                   "EXT_meshopt_compression",
                                                   "EXT_structural_metadata",
                                                   "EXT_texture_avif",
                                                   "EXT_texture_webp",
                                                   "KHR_animation_pointer",
                                                   "KHR_draco_mesh_compression",
                                                   "KHR_gaussian_splatting",
                                                   "KHR_interactivity",
                                                   "KHR_lights_punctual",
                                                   "KHR_mesh_quantization",
                                                   "KHR_meshopt_compression",
                                                   "KHR_node_hoverability",
                                                   "KHR_node_selectability",
                                                   "KHR_node_visibility",
                                                   "KHR_texture_basisu",
                                                   "KHR_texture_transform",
                                                   "KHR_xmp",
                                                   "KHR_xmp_json_ld",
                                                   "KILN_lighting",
                                                   "MOZ_lightmap",
                                                   "MSFT_lod",
                                                   "MSFT_texture_dds"};
    return kKnown.contains(name) || name.starts_with("KHR_materials_");
}

bool hasUnknownExtension(const Field& object) {
    return object["extensions"].isObject() && !std::ranges::all_of(object["extensions"].keys(), isKnownExtension);
}

}  // namespace kiln
