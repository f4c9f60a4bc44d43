// Finds the windows of rooms that see little sky, for kernel/portals.h. Rays from dim points show where the sky gets
// in. Planes are proposed from the walls beside those rays, as in RANSAC, and the rectangles that gather the most rays
// most tightly are kept.
#pragma once

#include "kiln/kernel/portals.h"
#include "kiln/trace/geometry_index.hpp"

namespace kiln {

using Portals = std::vector<kernel::Portal>;

Portals findPortals(const GeometryIndex& geometry);

/// Call it once, before the tables go to a device.
void installPortals(const Portals& portals, kernel::Tables& tables);

}  // namespace kiln
