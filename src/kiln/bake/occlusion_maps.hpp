// Maps of what is in the way, rather than of light.
#pragma once

#include "kiln/bake/rounds.hpp"

namespace kiln {

/// For each point, the share of cosine rays that travel the settings' distance unblocked. Empty if they have none.
Estimate gatherContactOcclusion(const BakeContext& bake);
BulkVector<float> filterContactOcclusion(const BakeContext& bake, const Estimate& open);

inline constexpr uint32_t kMaskChannels = 4;

struct MaskedLight {
    uint32_t light;  ///< Among the flattened scene's.
    uint32_t channel;
};

/// Gives each mixed light one of four channels, which lights that reach no texel in common can share. A fifth light on
/// one texel gets none, and a warning.
std::vector<MaskedLight> planShadowMask(const BakeContext& bake);

/// For each point, the share of each channel's light that arrives. Empty if the plan is.
BulkVector<vec4> gatherShadowMask(const BakeContext& bake, std::span<const MaskedLight> plan);

}  // namespace kiln
