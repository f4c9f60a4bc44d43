#pragma once

#include "kiln/bake/gatherer.hpp"
#include "kiln/baked/baked_lighting.hpp"

namespace kiln {

/// Checks each setting's range, and that no two contradict each other.
Status validate(const BakeSettings& settings);

/// Lays out lightmaps for the scene's still receivers, and gathers their light on `gatherer`'s device.
/// For one build and device, the result depends on `scene` and `settings` alone. Touches no file.
Result<BakedLighting> bake(const Scene& scene, const BakeSettings& settings, Gatherer& gatherer, Progress& progress);

}  // namespace kiln
