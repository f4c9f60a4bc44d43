#pragma once

#include <map>
#include <span>

#include "kiln/core/progress.hpp"
#include "kiln/scene/material.hpp"

namespace kiln {

/// What light transport keeps of a texture. All averaging is in linear light.
struct ReducedTexture {
    static constexpr int kMaxColourSide = 128;
    static constexpr int kMaxAlphaSide = 1024;  ///< Finer, because a cutout casts its shape.

    vec3 mean = vec3(1);
    Image<vec3> colour;    ///< Empty if the texture could not be decoded.
    Image<uint8_t> alpha;  ///< Empty if the texture is opaque.
};

/// Decodes and reduces each texture once. Keep one between bakes to skip that work. Not thread-safe.
class TextureCache {
public:
    /// Reduces, in parallel, those that are not here yet. One that cannot be decoded is warned of and reads as white.
    void prepare(std::span<const std::shared_ptr<const Texture>> textures, Progress& progress);

    /// Valid for as long as the cache is.
    const ReducedTexture& get(const std::shared_ptr<const Texture>& texture);

private:
    std::map<std::shared_ptr<const Texture>, ReducedTexture> reduced_;
};

/// Adds those textures of `material`, which may be null, that affect light.
void appendTextures(const Material* material, std::vector<std::shared_ptr<const Texture>>& textures);

/// One colour for a whole surface, for hosts and for meshes without UVs.
struct SurfaceAttributes {
    vec3 albedo = vec3(0);        ///< The factor times the texture's mean, at most 0.96 in each channel.
    vec3 emissionNits = vec3(0);  ///< Colour times strength, times the emissive texture's mean.
};

SurfaceAttributes surfaceAttributes(const Material& material, TextureCache& textures);

}  // namespace kiln
