#pragma once

#include <span>

#include "kiln/atlas/chart.hpp"
#include "kiln/baked/layout.hpp"

namespace kiln {

/// A mesh's vertex gets one copy for each place that it has in the charts.
CutMesh cutAlongSeams(const Mesh& mesh, std::span<const Chart> charts);

/// The mesh with its vertices as they are.
CutMesh uncut(const Mesh& mesh);

}  // namespace kiln
