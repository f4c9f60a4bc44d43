#pragma once

#include "kiln/bake/probe_survey.hpp"
#include "kiln/bake/rounds.hpp"

namespace kiln {

/// Gives each cell of `grid` its probe, with its walls, and returns how hidden each is.
std::vector<Backstage> placeProbes(ProbeGrid& grid, const RayQuery& rays);

/// For each cell.
struct ProbeLight {
    std::vector<std::vector<Harmonics>> groups;
    std::vector<ByFireClass> fires;  ///< Empty if there are none.
};

/// Lights the valid probes of the cells that are `wanted`, by the transport that lights texels, and leaves the rest
/// dark. A mixed light gives only its bounce. Throws a Failure if the device does.
ProbeLight gatherProbes(const BakeContext& bake, const ProbeGrid& grid, const std::function<bool(uint32_t)>& wanted);

/// Puts the light in the grid, and fills the probes that were dropped. Empties the grid, with a warning, if all were.
void finishProbes(const BakeContext& bake, ProbeLight light, std::span<const Backstage> backstage, ProbeGrid& grid);

}  // namespace kiln
