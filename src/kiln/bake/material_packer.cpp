#include "kiln/bake/material_packer.hpp"

#include "kiln/core/bytes.hpp"
#include "kiln/scene/packed_lights.hpp"

namespace kiln {
namespace {

uint32_t packWrap(Wrap wrap) {
    return wrap == Wrap::Repeat ? kernel::kWrapRepeat : wrap == Wrap::Clamp ? kernel::kWrapClamp : kernel::kWrapMirror;
}

template <class Pixel>
kernel::PackedTexture windowOn(const Image<Pixel>& image, uint32_t first, const TextureUse& use) {
    return {first, uint32_t(image.width), uint32_t(image.height), packWrap(use.wrapU), packWrap(use.wrapV)};
}

uint32_t flagsOf(const Material& material, const Mesh& mesh) {
    const bool blended = material.alphaMode == AlphaMode::Blend;
    return (material.alphaMode == AlphaMode::Mask ? kernel::kMaterialCutout : 0) |
           (blended ? kernel::kMaterialBlended : 0) |
           (blended || material.transmission > 0 ? kernel::kMaterialTranslucent : 0) |
           (material.doubleSided ? kernel::kMaterialDoubleSided : 0) |
           (material.baseColourTexture.nearest ? 0 : kernel::kMaterialSmoothAlpha) |
           (mesh.colours.empty() ? 0 : kernel::kMaterialVertexColours);
}

}  // namespace

bool isOpaque(const Material& material) {
    return material.alphaMode == AlphaMode::Opaque && material.transmission <= 0;
}

uint32_t MaterialPacker::add(const Material& material, const SurfaceAttributes& whole, const Mesh& mesh) {
    const TextureUse& colour = material.baseColourTexture;
    const TextureUse& emission = material.emissionTexture;
    const bool mapsColour = colour.texture && mesh.hasUvSet(colour.uvSet);
    const bool mapsEmission = emission.texture && mesh.hasUvSet(emission.uvSet);
    const auto [entry, added] = materials_.try_emplace({&material, {mapsColour, mapsEmission, mesh.colours.empty()}},
                                                       uint32_t(tables_.materials.size()));
    if (!added) return entry->second;

    kernel::PackedMaterial packed{};
    packed.colour = mapsColour || !colour.texture ? vec3(material.baseColour) : whole.albedo;
    packed.alpha = material.baseColour.a;
    packed.emissionNits = mapsEmission ? material.emissionNits : whole.emissionNits;
    packed.alphaCutoff = material.alphaCutoff;
    packed.transmission = material.transmission;
    packed.flags = flagsOf(material, mesh);
    packed.group = groupNumber(groups_, material.group);
    if (mapsColour) packed.colourTexture = colourTexture(colour);
    if (mapsColour && material.alphaMode != AlphaMode::Opaque) packed.alphaTexture = alphaTexture(colour);
    if (mapsEmission) packed.emissionTexture = colourTexture(emission);
    tables_.materials.push_back(packed);
    return entry->second;
}

kernel::PackedTexture MaterialPacker::colourTexture(const TextureUse& use) {
    const Image<vec3>& image = textures_.get(use.texture).colour;
    const auto [entry, added] = firstColours_.try_emplace(use.texture.get(), uint32_t(tables_.colourTexels.size()));
    for (size_t i = 0; added && i < image.pixels.size(); ++i) {
        const glm::uvec3 root(glm::sqrt(image.pixels[i]) * 1023.0f + 0.5f);
        tables_.colourTexels.push_back(root.r | root.g << 10 | root.b << 20);
    }
    return windowOn(image, entry->second, use);
}

kernel::PackedTexture MaterialPacker::alphaTexture(const TextureUse& use) {
    const Image<uint8_t>& image = textures_.get(use.texture).alpha;
    std::vector<uint32_t>& words = tables_.alphaTexels;
    const auto [entry, added] = firstAlphas_.try_emplace(use.texture.get(), uint32_t(4 * words.size()));
    if (added && !image.empty()) {
        words.resize(words.size() + roundUp(image.pixels.size(), 4) / 4);
        std::memcpy(&words[entry->second / 4], image.pixels.data(), image.pixels.size());
    }
    return windowOn(image, entry->second, use);
}

}  // namespace kiln
