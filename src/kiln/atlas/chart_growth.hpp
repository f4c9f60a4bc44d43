#pragma once

#include "kiln/atlas/chart.hpp"
#include "kiln/atlas/surface_graph.hpp"

namespace kiln {

/// Divides faces into charts, with corners in metres. Smooth patches that curve one way are rolled out. Any other chart
/// is a projection: it grows from the largest flat that is left, over smooth edges while the surface still faces that
/// plane, and over hard ones into bevels, which are strips too narrow, at `texelMetres`, for texels of their own.
std::vector<Chart> growCharts(const std::vector<Face>& faces, float texelMetres);

}  // namespace kiln
