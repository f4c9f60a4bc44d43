#pragma once

#include <set>

#include "kiln/baked/baked_lighting.hpp"
#include "kiln/core/progress.hpp"
#include "kiln/gather/gatherer.hpp"
#include "kiln/scene/scene.hpp"
#include "kiln/scene/texture_cache.hpp"

namespace kiln {

/// Called each time that the light has become better. `make` gives the layout and the irradiance pages. It takes time,
/// so a listener that has no use for this picture does not call it.
using PictureListener = std::function<void(const std::function<BakedLighting()>& make)>;

/// What a host may add to a bake.
struct BakeOptions {
    /// Objects that block, reflect and give no light. They still get lightmaps, without their own shadows.
    std::set<uint32_t> leftOut;

    /// Keeps reduced textures from one bake to the next.
    TextureCache* textures = nullptr;

    PictureListener onPicture;
};

/// Lays out lightmaps for the scene's still receivers and probes for the rest, and gathers their light on `gatherer`'s
/// device. For one build and device, the result depends on `scene`, `settings` and what is left out. Touches no file.
Result<BakedLighting> bake(const Scene& scene, const BakeSettings& settings, Gatherer& gatherer, Progress& progress,
                           const BakeOptions& options = {});

}  // namespace kiln
