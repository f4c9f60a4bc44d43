// Conservative rasterisation of the charts, gutters included, to find the surface point of each texel.
#pragma once

#include "kiln/atlas/atlas.hpp"
#include "kiln/core/bulk.hpp"

namespace kiln {

/// The point of a surface that a texel stands for: the one under its centre or, in a gutter, the nearest.
struct TexelSite {
    uint32_t texel;  ///< (page × size + y) × size + x.
    uint32_t chart;  ///< An index into the atlas's charts.
    uint32_t slot;   ///< An index into that chart's triangles.
    ivec2 cell;
    vec3 weights;    ///< Barycentric, and a little way in from the triangle's edges.
    float distance;  ///< From the texel's centre, in texels.
};

/// 0 inside the triangle.
float distanceFrom(const Triangle2& triangle, vec2 point);

/// Moves a point that lies on an edge a little way in: on the edge itself, where a floor meets a wall, it
/// would be on neither side of that wall. The triangle is in texels.
vec3 insetWeights(const Triangle2& triangle, vec3 weights);

/// One site for each texel that a bilinear read of any chart can touch. Neighbours in a chart lie close in the list.
BulkVector<TexelSite> findTexelSites(const Atlas& atlas);

}  // namespace kiln
