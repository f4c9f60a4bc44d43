// Captures reflection probes on the device. A path leaves the probe through each texel, and ends in a radiance cache
// that holds the finished lightmaps.
#pragma once

#include "kiln/bake/work_set.hpp"

namespace kiln {

/// Fills in the atlas, and each probe's scale and group shares. The device may be left with another scene.
void captureReflections(const BakeContext& bake, const PreparedBake& prepared, std::span<const LightmapPage> pages,
                        BakedReflections& reflections);

}  // namespace kiln
