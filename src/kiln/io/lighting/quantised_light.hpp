// Baked light as planes of whole numbers, for the predictive codec. docs/format.md gives each form. The functions that
// read one throw a Failure if it has the wrong planes.
#pragma once

#include "kiln/baked/probes.hpp"
#include "kiln/io/image/predictive_codec.hpp"

namespace kiln {

/// Logarithms, so that dark and bright have the same relative error, down to about `black`.
Planes quantiseHdr(const Image<vec3>& image, float stepsPerStop, float black);

/// Also smooths away the terraces that quantising leaves. No texel moves by more than a step.
Image<vec3> restoreHdr(const Planes& planes);

/// The first `channels` of a map of amounts, to within 1 of 255. One channel stands for grey, and 0 and 255 are exact.
Planes quantiseAmounts(const Image<Rgba8>& map, int channels);
Image<Rgba8> restoreAmounts(const Planes& planes);

/// A map of two 16-bit codes a texel, each with a label in its low bits and an amount in the rest. The first is a blend
/// of probes if `withProbes` is set, and all others are highlights.
Planes quantiseCodes(const Image<Rgba8>& map, bool withProbes);
Image<Rgba8> restoreCodes(const Planes& planes, bool withProbes);

/// Reorders each texel's three highlights to agree with its neighbours', which does not change what they show.
void alignHighlights(Image<Rgba8>& specular, Image<Rgba8>& moreHighlights);

Planes quantiseProbes(std::span<const PackedProbe> probes);
std::vector<PackedProbe> restoreProbes(const Planes& planes);

}  // namespace kiln
