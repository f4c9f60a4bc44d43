#pragma once

#include "kiln/io/node_tree.hpp"
#include "kiln/scene/light.hpp"

namespace kiln {

/// The light that a node holds, if any.
std::optional<Light> readLight(const GltfDocument& document, const PlacedNode& placed);

/// As tags and KILN_lighting spell it.
const char* nameOf(LightMode mode);
LightMode lightModeOf(const Field& field);

}  // namespace kiln
