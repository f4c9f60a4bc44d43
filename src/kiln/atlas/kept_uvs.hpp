#pragma once

#include "kiln/atlas/atlas.hpp"

namespace kiln {

/// An atlas of one page from the meshes' own second UV sets. Throws a Failure that names the mesh if a set is missing,
/// leaves the unit square or overlaps.
Atlas atlasFromOwnUvs(const Scene& scene, const BakeSettings& settings);

}  // namespace kiln
