// Says which reflection probes each surface shows. The points of a probe grid stand for the air: each takes the best
// probe that it can see, and a texel blends those of the points round it that it can see. So no probe is ever taken
// through a wall, and two rooms' probes fade into each other across a doorway.
#pragma once

#include "kiln/reflections/box_fitting.hpp"
#include "kiln/texels/texel_graph.hpp"

namespace kiln {

/// For each of the grid's probes, a reflection probe or BakedReflections::kNoProbe.
std::vector<uint8_t> assignToGrid(const ProbeGrid& grid, std::span<const ProbeSpace> spaces,
                                  const GeometryIndex& geometry);

/// For each point, as packProbeBlend gives it. `graph` may be empty.
BulkVector<uint16_t> assignToTexels(const Texels& texels, const TexelGraph& graph, const ProbeGrid& grid,
                                    std::span<const uint8_t> ofGrid, const GeometryIndex& geometry);

}  // namespace kiln
