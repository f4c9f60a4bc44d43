#pragma once

#include "kiln/baked/layout.hpp"
#include "kiln/io/gltf/document.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

using ReceiversByPrimitive = std::map<uint32_t, const ReceiverLayout*>;

/// For each node that gets a lightmap, its receivers, or those of its first GPU instance. Writes every rectangle, and
/// splits a node whose instances differ in their page or their UVs.
std::map<uint32_t, ReceiversByPrimitive> writeRectangles(GltfDocument& document, const Scene& scene,
                                                         const LightmapLayout& layout);

/// A node's rectangle, or one for each of its GPU instances: an offset for the mesh's UVs, and then a scale.
std::vector<vec4> readRectangles(const GltfDocument& document, const Field& node);

}  // namespace kiln
