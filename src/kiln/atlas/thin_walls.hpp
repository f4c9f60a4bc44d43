// A bilinear read would mix the light on the two sides of a wall that is thinner than a few texels. So a chart is cut
// along the middle of each such wall that stands on it.
#pragma once

#include "kiln/atlas/chart_side.hpp"
#include "kiln/atlas/chart_splitter.hpp"

namespace kiln {

struct SizedRegion {
    ChartSplitter::Region region;
    float texelMetres;
};

/// Divides each region until no thin wall has open surface on both sides within one part, and returns the parts of
/// each. With `onlyRooms`, a wall must be large enough to divide two rooms, however small the texels are.
std::vector<std::vector<ChartSplitter::Region>> cutAlongThinWalls(const GeometryIndex& geometry, const ChartSide& side,
                                                                  ChartSplitter& splitter,
                                                                  std::vector<SizedRegion> regions, bool onlyRooms);

}  // namespace kiln
