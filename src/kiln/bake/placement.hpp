#pragma once

#include "kiln/atlas/atlas.hpp"
#include "kiln/bake/gatherer.hpp"

namespace kiln {

/// The texels that light is gathered at. All three lists are in step.
struct Texels {
    std::vector<GatherPoint> points;
    std::vector<uint32_t> indices;  ///< (page × size + y) × size + x.
    std::vector<uint8_t> crowded;   ///< Whether other geometry cuts through it, so that its light is not one value.
};

/// Finds where each texel of the atlas takes its samples: a patch of its surface that no wall runs through.
Texels placeTexels(const Scene& scene, const Atlas& atlas, const RayQuery& rays);

}  // namespace kiln
