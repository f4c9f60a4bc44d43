// From packed pieces to an atlas.
#pragma once

#include "kiln/atlas/atlas.hpp"
#include "kiln/atlas/unwrapping.hpp"

namespace kiln {

/// `number` is among its mesh's charts.
PlacedChart placedChart(const Piece& piece, const Spot& spot, uint32_t number);

/// Sets the UVs and the page of the chart's triangles.
void writeUvs(const PlacedChart& placed, int pageSize, ReceiverLayout& receiver);

/// `pieces` begin with those that piecesOf gave for `meshes`, and each has a spot.
void addInstances(Atlas& atlas, std::vector<Unwrapped> meshes, std::span<const Piece> pieces,
                  std::span<const Spot> spots);

}  // namespace kiln
