#pragma once

#include "kiln/scene/ray_query.hpp"

namespace kiln {

/// The most that placeProbe traces.
inline constexpr uint32_t kProbePlacementRays = 6 * 8 + 1;

/// Where the probe of the cell round `centre` should stand: out of any solid and clear of faces, but within its cell.
/// Nothing if it is buried with no way out.
std::optional<vec3> placeProbe(vec3 centre, float spacing, const RayQuery& rays);

}  // namespace kiln
