// How much of its surroundings a material shows. Textures are not decoded for this, so one that is textured is taken to
// be half as rough and half as metallic as its factors, and a quarter as rough at its smoothest.
#pragma once

#include "kiln/scene/material.hpp"

namespace kiln {

/// From 0, where reflections would hardly show, to 1 for polished metal. `material` may be null.
inline float glossOf(const Material* material) {
    constexpr float kRoughestDielectric = 0.8f, kDielectricReflectance = 0.1f, kLeastMetal = 0.1f;
    if (!material || material->unlit) return 0;
    const float typical = material->metallicRoughnessTexture.texture ? 0.5f : 1;
    const float metal = material->metallic * typical, roughness = material->roughness * typical;
    const auto ofDielectric = [](float r) { return kDielectricReflectance * (1 - r / kRoughestDielectric); };
    return std::max({metal < kLeastMetal ? 0 : metal * (1 - 0.9f * roughness),
                     material->specular * ofDielectric(roughness), ofDielectric(material->coatRoughness), 0.0f});
}

/// The fraction of light from all sides that a non-metal's gloss reflects: the mean of Schlick's Fresnel term when it
/// is smooth, and falling to nothing for a matte surface. Textures are left out, which can only lower it.
inline float specularAlbedoOf(const Material& material) {
    constexpr float kF0 = 0.04f, kMeanFresnel = kF0 + (1 - kF0) / 21;
    return material.unlit ? 0
                          : kMeanFresnel * material.specular * (1 - material.metallic) *
                                (1 - material.roughness * material.roughness);
}

inline float leastRoughnessOf(const Material& material) {
    return std::min(material.roughness * (material.metallicRoughnessTexture.texture ? 0.25f : 1),
                    material.coatRoughness);
}

}  // namespace kiln
