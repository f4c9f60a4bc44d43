#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "kiln/core/image.hpp"
#include "kiln/core/result.hpp"
#include "kiln/scene/glitter.hpp"

namespace kiln {

/// An image: sRGB where it holds a colour, with linear alpha. It stays encoded until it is needed, since a bake keeps
/// only a reduced copy.
struct Texture {
    std::string name;
    uint64_t contentHash = 0;
    std::function<Result<Image<Rgba8>>()> decode;  ///< May be called on any thread.
    uint64_t pixelCount = 0;                       ///< For memory estimates. 0 if unknown.
};

enum class Wrap { Repeat, Clamp, Mirror };

/// How a material reads a texture.
struct TextureUse {
    std::shared_ptr<const Texture> texture;  ///< Null for none.
    uint32_t uvSet = 0;
    glm::mat3x2 textureFromUv = glm::mat3x2(1);
    Wrap wrapU = Wrap::Repeat;
    Wrap wrapV = Wrap::Repeat;
    bool nearest = false;
};

enum class AlphaMode { Opaque, Mask, Blend };

struct Material {
    std::string name;
    vec4 baseColour = vec4(1);  ///< Linear.
    TextureUse baseColourTexture;
    vec3 emissionNits = vec3(0);  ///< Factor times strength.
    TextureUse emissionTexture;
    std::string group;  ///< The light group of its emission, if any.
    AlphaMode alphaMode = AlphaMode::Opaque;
    float alphaCutoff = 0.5f;
    float transmission = 0;                 ///< The fraction that goes straight through, tinted by the base colour.
    TextureUse transmissionTexture;         ///< In red.
    float diffuseTransmission = 0;          ///< The fraction of the rest that is scattered out of the far side.
    TextureUse diffuseTransmissionTexture;  ///< In alpha.
    vec3 diffuseTransmissionColour = vec3(1);
    TextureUse diffuseTransmissionColourTexture;
    float thickness = 0;                ///< In the mesh's units. Above 0, the surface bounds a volume,
    vec3 absorptionPerMetre = vec3(0);  ///< which absorbs by the Beer-Lambert law.
    bool doubleSided = false;
    float metallic = 0;  ///< Metal transmits nothing.
    float roughness = 1;
    TextureUse metallicRoughnessTexture;  ///< Roughness in green, and metal in blue.
    float specular = 1;                   ///< Scales what a non-metal reflects.

    // The rest changes no diffuse light.
    TextureUse normalTexture;
    float normalScale = 1;
    TextureUse occlusionTexture;  ///< Darkens the light of probes and of the sky.
    float occlusionStrength = 1;
    bool unlit = false;
    bool mirror = false;  ///< Its mesh is flat, and reflects the scene itself.
    std::optional<Glitter> glitter;
    bool neverMirror = false;  ///< Otherwise polished metal is a mirror wherever it is flat.
    float coatRoughness = 1;   ///< Of a clear coat, which calls for reflections. Kiln's renderer does not draw it.

    bool isAllMetal() const { return metallic >= 1 && !metallicRoughnessTexture.texture; }
    bool transmits() const { return transmission > 0 && !isAllMetal(); }
    bool transmitsDiffusely() const { return diffuseTransmission > 0 && !isAllMetal(); }
};

/// An alpha test, for depth passes: a fragment is kept if alpha × the texture's alpha >= cutoff.
struct Cutout {
    TextureUse texture;
    float alpha = 1;
    float cutoff = 0.5f;
};

/// Nothing for a null material, or one that is not masked.
inline std::optional<Cutout> cutoutOf(const Material* material) {
    if (!material || material->alphaMode != AlphaMode::Mask) return std::nullopt;
    return Cutout{material->baseColourTexture, material->baseColour.a, material->alphaCutoff};
}

}  // namespace kiln
