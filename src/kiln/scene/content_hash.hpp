#pragma once

#include <map>

#include "kiln/scene/scene.hpp"

namespace kiln {

/// For each object, a hash of all that it brings to a bake: triangles, materials, transform, tags and lights.
/// Names, the order of triangles and the way that they share vertices do not count.
std::map<uint32_t, uint64_t> contentHashes(const Scene& scene);

/// Of all its objects, with their ids, and of its sky and the suns that no object holds.
uint64_t hashOfScene(const Scene& scene);

}  // namespace kiln
