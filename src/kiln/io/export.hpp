#pragma once

#include <filesystem>

#include "kiln/baked/baked_lighting.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// Writes the lighting as loose files into `folder`, which must exist: each page as EXR, KTX2 and PNG, the probes
/// as they are stored and as ambient cubes, and lightmaps.json with their scales and each node's rectangle.
Status exportLighting(const std::filesystem::path& folder, const Scene& scene, const BakedLighting& lighting);

}  // namespace kiln
