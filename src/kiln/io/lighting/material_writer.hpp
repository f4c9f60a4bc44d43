#pragma once

#include "kiln/io/lighting/geometry_writer.hpp"
#include "kiln/io/lighting/sections.hpp"

namespace kiln {

/// Tells the primitives' materials where their light is, and clones those that would need two answers. Pages that have
/// a PNG become the textures of MOZ_lightmap.
void writeMaterials(GltfDocument& document, std::vector<LitPrimitive> lit, std::span<EncodedPage> pages);

}  // namespace kiln
