#pragma once

#include <optional>

#include "kiln/atlas/chart.hpp"
#include "kiln/atlas/surface_graph.hpp"

namespace kiln {

/// Rolls out the whole smooth patch that `seed` is in, as one would paper: a column, an arch, a cone. A tube is cut
/// once along its length. Nothing if the patch curves both ways. The caller must check the result for overlap.
std::optional<Chart> unrollPatch(const std::vector<Face>& faces, uint32_t seed);

}  // namespace kiln
