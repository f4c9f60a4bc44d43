// Puts instances back on the texels that they had in an earlier bake.
#pragma once

#include <map>

#include "kiln/atlas/atlas.hpp"
#include "kiln/atlas/unwrapping.hpp"

namespace kiln {

/// An atlas with `oldLayout`'s pages and density, and with each instance of `meshes` whose triangles are all in the old
/// object that `predecessors` gives for its own. Those are taken out of `meshes`, whose charts it may point into. Its
/// charts' sides are not known yet.
Atlas recoverAtlas(std::span<Unwrapped> meshes, const Scene& scene, const Scene& oldScene,
                   const LightmapLayout& oldLayout, const std::map<uint32_t, uint32_t>& predecessors);

}  // namespace kiln
