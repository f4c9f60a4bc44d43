#pragma once

#include "kiln/bake/estimate.hpp"
#include "kiln/bake/texel_graph.hpp"

namespace kiln {

enum class Noise {
    OfShadowRays,  ///< Has the edges that people notice. A lone bright sample is the rim of a penumbra.
    OfPaths,       ///< Is smoothed harder. A lone bright sample is a firefly, and is spread wide.
};

/// Smooths light over the texel graph, in strides that double, wherever neighbours differ by no more than their noise
/// explains. So a shadow's edge stays, and light that has no noise is left as it is. What one texel gains its neighbour
/// loses, which keeps the mean.
///
/// `otherLight` is what the result will be added to. A firefly that is lost in it is not spread, since that could carry
/// it into a shadow.
BulkVector<LightSum> denoise(const Estimate& noisy, const Texels& texels, const TexelGraph& graph, Noise noise,
                             std::span<const LightSum> otherLight = {});

/// Each value blended with its neighbours', that many times.
BulkVector<float> blurred(BulkVector<float> values, const TexelGraph& graph, int rounds = 4);

}  // namespace kiln
