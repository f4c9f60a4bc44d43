#pragma once

#include "kiln/bake/estimate.hpp"
#include "kiln/bake/texel_graph.hpp"
#include "kiln/core/parallel.hpp"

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
template <class Value>
BulkVector<Value> blurred(BulkVector<Value> values, const TexelGraph& graph, int rounds = 4) {
    BulkVector<Value> next(values.size());
    for (int round = 0; round < rounds; ++round) {
        parallelFor(graph.size(), 4096, [&](size_t i) {
            next[i] = values[i];
            for (const uint32_t link : graph[i]) {
                if (link != kNone) next[i] += 0.2f * (values[link / 4] - values[i]);
            }
        });
        values.swap(next);
    }
    return values;
}

}  // namespace kiln
