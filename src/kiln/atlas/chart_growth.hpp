#pragma once

#include "kiln/atlas/chart.hpp"
#include "kiln/atlas/surface_graph.hpp"

namespace kiln {

/// Divides faces into charts, each a projection onto one plane, with corners in metres. A chart grows from the largest
/// flat that is left, over smooth edges while the surface still faces that plane, and over hard ones into bevels:
/// strips too narrow, at `texelMetres`, to deserve texels of their own.
std::vector<Chart> growCharts(const std::vector<Face>& faces, float texelMetres);

}  // namespace kiln
