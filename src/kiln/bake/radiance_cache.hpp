#pragma once

#include "kiln/bake/texels.hpp"
#include "kiln/baked/layout.hpp"

namespace kiln {

/// Where each traced triangle lies in the lightmap.
std::vector<kernel::CacheTriangle> placeOnPages(const Scene& scene, const TraceScene& flat,
                                                const LightmapLayout& layout);

/// A cache that uses the lightmap's own layout.
RadianceCache buildRadianceCache(const Scene& scene, const TraceScene& flat, const LightmapLayout& layout,
                                 const Texels& texels, const TexelLight& light);

}  // namespace kiln
