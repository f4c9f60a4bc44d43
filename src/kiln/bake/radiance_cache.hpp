#pragma once

#include "kiln/bake/placement.hpp"

namespace kiln {

/// A cache that uses the lightmap's own layout. `lux` has one value for each of `texels`.
RadianceCache buildRadianceCache(const Scene& scene, const TraceScene& flat, const LightmapLayout& layout,
                                 const Texels& texels, std::span<const vec3> lux);

}  // namespace kiln
