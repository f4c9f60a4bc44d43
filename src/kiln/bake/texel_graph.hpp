#pragma once

#include "kiln/atlas/atlas.hpp"
#include "kiln/bake/texels.hpp"

namespace kiln {

/// For each point and each of kGridSteps, the next point over the surface: on its own chart, or on another that carries
/// on from it, of any mesh. No link goes through a wall.
///
/// A link is 4 × point + the direction that goes on the same way from there, or kNone. So links can be followed in a
/// straight line over charts that lie turned against each other.
using TexelGraph = BulkVector<std::array<uint32_t, 4>>;

TexelGraph linkTexels(const Texels& texels, const Atlas& atlas, const RayQuery& rays);

}  // namespace kiln
