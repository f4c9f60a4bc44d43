#pragma once

#include "kiln/bake/texels.hpp"
#include "kiln/baked/layout.hpp"

namespace kiln {

/// A cache that uses the lightmap's own layout. `light` has one value for each of `texels`, and goes to group 0.
RadianceCache buildRadianceCache(const Scene& scene, const TraceScene& flat, const LightmapLayout& layout,
                                 const Texels& texels, std::span<const LightSum> light);

}  // namespace kiln
