// Walks the light tree for many points at once. One walk is a long chain of square roots and divisions, so all walks go
// down a level together, and each takes two SIMD lanes.
#pragma once

#include <span>

#include "kiln/gather/cpu/batch_traversal.hpp"

namespace kiln {

/// As kernel::sampleLightTree, for each of at most BatchTraversal::kMaxRays points.
void selectLights(const kernel::Tables& tables, std::span<const kernel::SurfacePoint> points, float* u,
                  kernel::SampledLight* selected);

}  // namespace kiln
