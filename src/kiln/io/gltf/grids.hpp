// While a document is in memory, an accessor may say which grid its values lie on, or may be rounded to. A copy of the
// accessor keeps that, and no file has it.
#pragma once

#include "kiln/io/gltf/document.hpp"

namespace kiln {

/// On an accessor that came from Draco. A quantised one has "bits", and an "origin" and a "range" unless it holds
/// octahedral normals.
inline constexpr const char* kDracoGrid = "KILN_draco";

/// On lightmap UVs: "texels" across the unit square, and whether that is "even", the same along both axes.
inline constexpr const char* kTexelGrid = "KILN_texels";

/// On normals and tangents that may be stored in this many bits of an octahedral map.
inline constexpr const char* kOctahedralGrid = "KILN_octahedral";

inline void removeGrids(GltfDocument& document) {
    for (Json& accessor : itemsOf(document.json, "accessors")) {
        for (const char* name : {kDracoGrid, kTexelGrid, kOctahedralGrid}) accessor.erase(name);
    }
}

}  // namespace kiln
