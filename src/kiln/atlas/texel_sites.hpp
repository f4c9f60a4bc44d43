#pragma once

#include "kiln/atlas/atlas.hpp"
#include "kiln/core/bulk.hpp"

namespace kiln {

/// The point of a surface that a texel stands for: the one under its centre or, in a gutter, the nearest.
struct TexelSite {
    uint32_t texel = 0;  ///< (page × size + y) × size + x.
    uint32_t chart = 0;  ///< In the atlas.
    uint32_t slot = 0;   ///< Among that chart's triangles.
    ivec2 cell = ivec2(0);
    vec3 weights = vec3(0);  ///< Barycentric, and a little way in from the triangle's edges.
    float distance = 0;      ///< From the texel's centre, in texels.
};

/// One site for each texel that a bilinear read of any chart can touch. Neighbours in a chart lie close in the list.
BulkVector<TexelSite> findTexelSites(const Atlas& atlas);

}  // namespace kiln
