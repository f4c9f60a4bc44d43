#pragma once

#include <map>

#include "kiln/scene/scene.hpp"

namespace kiln {

/// For each object, a hash of all that it brings to a bake: triangles, materials, transform, tags and lights.
/// Names, the order of triangles and the way that they share vertices do not count.
std::map<uint32_t, uint64_t> contentHashes(const Scene& scene);

/// A hash of every object with its id, of the sky, and of the suns that belong to no object.
uint64_t hashOfScene(const Scene& scene);

uint64_t hashOfSky(const Sky& sky);

}  // namespace kiln
