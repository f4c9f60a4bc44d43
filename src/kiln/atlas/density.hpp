#pragma once

#include "kiln/baked/settings.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// The area that gets a lightmap, with each instance's counted by the square of its density scale.
double receivingArea(const Scene& scene);
double receivingArea(const Instance& instance);

/// The uniform density whose texels a default bake has to spend: the preset's own, unless that would make the atlas
/// tiny or the bake very long.
float automaticDensity(const Scene& scene, Quality quality);

/// The texels a metre that charts are made for. On a page of a given size it is a guess, which packing then corrects.
float plannedDensity(const Scene& scene, const BakeSettings& settings);

}  // namespace kiln
