// The texels of a block of 32 x 32 divide one Sobol sequence between them, so that their errors cancel when the
// denoiser averages them. The first 2^k samples of one texel are stratified, and so are all those of any aligned square
// of texels together. Ahmed and Wonka get that for a fixed number of samples ("Screen-Space Blue-Noise Diffusion of
// Monte Carlo Sampling Error via Hierarchical Ordering of Pixels", 2020). Here it holds for every k at once.
#pragma once

#include "kiln/kernel/gather_point.h"

namespace kiln {

/// Sets the point's key, and its offset in the block's sequence. `cell` is its place in its chart's grid.
void shareSamples(kernel::GatherPoint& point, uint32_t chartKey, ivec2 cell);

}  // namespace kiln
