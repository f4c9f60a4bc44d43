// The highlights of baked lights. Each glossy texel names its three strongest lamps or suns and how much of each
// arrives, so that a renderer can evaluate them exactly and with their shadows. Area lights and emitters are left to
// the reflection probes.
#pragma once

#include "kiln/bake/work_set.hpp"

namespace kiln {

/// The lights that may have highlights, as indices into the flattened scene's.
std::vector<uint32_t> lightsWithHighlights(const TraceScene& flat);

/// For each of the bake's points, whatever the work set, three results of packHighlight. Empty if there are none.
BulkVector<vec4> gatherHighlights(const BakeContext& bake, const WorkSet& work);

/// What a surface that faces the light gets, but for shadows.
vec3 unshadowedLux(const kernel::Tables& tables, const kernel::PackedLight& light, vec3 position);

/// The unit vector from `position`.
inline vec3 towardsLight(const kernel::PackedLight& light, vec3 position) {
    return light.type == kernel::kLightSun ? -light.direction : kernel::safeNormalize(light.position - position);
}

}  // namespace kiln
