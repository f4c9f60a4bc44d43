#pragma once

#include "kiln/bake/estimate.hpp"
#include "kiln/bake/texel_graph.hpp"

namespace kiln {

/// Smooths light over the texel graph, in strides that double, wherever neighbours differ by no more than their noise
/// explains. So a shadow's edge stays, and light that has no noise is left as it is. What one texel gains its neighbour
/// loses, which keeps the mean.
///
/// `tolerance` is how many standard deviations still count as noise.
std::vector<LightSum> denoise(const Estimate& noisy, const Texels& texels, const TexelGraph& graph, float tolerance);

/// Each value blended with its neighbours', that many times.
std::vector<float> blurred(std::vector<float> values, const TexelGraph& graph, int rounds = 4);

}  // namespace kiln
