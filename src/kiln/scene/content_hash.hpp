#pragma once

#include <map>

#include "kiln/scene/scene.hpp"

namespace kiln {

/// For each object, a hash of all that it brings to a bake: triangles, materials, transform, tags and lights.
/// Names and the way that vertices are shared between triangles do not count.
std::map<uint32_t, uint64_t> contentHashes(const Scene& scene);

}  // namespace kiln
