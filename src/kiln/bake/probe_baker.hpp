#pragma once

#include "kiln/bake/rounds.hpp"

namespace kiln {

/// Gives each cell of `grid` its probe: placed, with its walls, and lit by the transport that lights texels. A mixed
/// light gives only its bounce. Leaves `grid` empty, with a warning, if all are buried. Throws a Failure if the device
/// does.
void bakeProbes(const BakeContext& bake, ProbeGrid& grid);

}  // namespace kiln
