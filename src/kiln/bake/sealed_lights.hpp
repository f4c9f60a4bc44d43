#pragma once

#include "kiln/core/progress.hpp"
#include "kiln/scene/ray_query.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// Warns, by name, of each lamp that is shut inside a solid, and so lights nothing that can be seen.
void warnOfSealedLights(const Scene& scene, const RayQuery& rays, Progress& progress);

}  // namespace kiln
