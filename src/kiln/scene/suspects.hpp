#pragma once

#include "kiln/core/progress.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// Warns, by name, of what is valid but probably not what its author meant.
void warnOfSuspects(const Scene& scene, Progress& progress);

}  // namespace kiln
