// Maps of what is in the way, rather than of light.
#pragma once

#include "kiln/bake/rounds.hpp"

namespace kiln {

/// For each point, the share of cosine rays that travel `metres` unblocked.
BulkVector<float> gatherContactOcclusion(const BakeContext& bake, float metres);

struct ShadowMask {
    static constexpr uint32_t kChannels = 4;
    BulkVector<vec4> visibility;            ///< For each point. Empty if no light has a channel.
    std::map<uint32_t, uint32_t> channels;  ///< By the light's index in the scene.
};

/// Gives each mixed light one of four channels, which lights that reach no texel in common can share, and gathers the
/// share of it that arrives. A fifth light on one texel gets none, and a warning.
ShadowMask gatherShadowMask(const BakeContext& bake);

}  // namespace kiln
