#pragma once

#include "kiln/bake/texels.hpp"

namespace kiln {

/// Whether a texel may be moved this many texels along its two axes: it must stay on its own chart.
using MayMove = std::function<bool(ivec2)>;

/// Makes `point` a place where light can be gathered: moves it out of geometry that covers it, raises it by up to
/// `bulgeMetres` onto the curve that its normals describe, and shrinks its footprint until nothing stands in it.
/// Returns false if it is buried with no way out that a bilinear read would reach.
bool settle(GatherPoint& point, TexelFacts& facts, float bulgeMetres, const MayMove& mayMove, const RayQuery& rays);

}  // namespace kiln
