// Charts out of the UVs of an earlier bake. They are not unwrapped again, so they keep their texels whatever has
// changed round them, or in Kiln.
#pragma once

#include <map>

#include "kiln/atlas/atlas.hpp"

namespace kiln {

/// An atlas with `oldLayout`'s pages and density, and with each instance of `scene` whose triangles are all in the old
/// object that `predecessors` gives for its own. Its charts' sides are not known yet.
Atlas recoverAtlas(const Scene& scene, const Scene& oldScene, const LightmapLayout& oldLayout,
                   const std::map<uint32_t, uint32_t>& predecessors);

}  // namespace kiln
