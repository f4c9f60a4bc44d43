#pragma once

#include "kiln/baked/layout.hpp"
#include "kiln/texels/texels.hpp"

namespace kiln {

CacheLayout placeOnPages(const Scene& scene, const TraceScene& flat, const LightmapLayout& layout);

/// False where one value would be wrong: beside a wall, or on a two-sided leaf. Paths that land there continue.
inline bool isCacheable(const Texels& texels, size_t point) {
    return !texels.info[point].cutByGeometry && !isTwoSided(texels.points[point]);
}

/// A cache that uses the lightmap's own layout.
RadianceCache buildRadianceCache(const Scene& scene, const TraceScene& flat, const LightmapLayout& layout,
                                 const Texels& texels, const TexelLight& light);

}  // namespace kiln
