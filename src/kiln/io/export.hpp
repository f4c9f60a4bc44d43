#pragma once

#include <filesystem>

#include "kiln/baked/baked_lighting.hpp"
#include "kiln/core/result.hpp"

namespace kiln {

/// Writes the lighting as loose files into `folder`, which must exist: lightmap_0.exr and so on in lux, and the same as
/// PNGs to look at.
Status exportLighting(const std::filesystem::path& folder, const BakedLighting& lighting);

}  // namespace kiln
