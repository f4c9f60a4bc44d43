// A second atlas, for textures that hold colour and light together. A lightmap is coarse wherever its light is smooth,
// so each chart is sized again, by the finer of its light and its colour.
#pragma once

#include "kiln/baked/baked_lighting.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// Triangles that share vertices, and the box of a page that they have.
struct TextureChart {
    uint32_t receiver = 0;  ///< In both the bake's layout and the new one's `meshes`.
    std::vector<uint32_t> triangles;
    uint32_t page = 0;
    ivec2 corner = ivec2(0), size = ivec2(0);  ///< With the gutter.
    int gutter = 0;
};

struct TexturePage {
    ivec2 size = ivec2(0);
    bool hasAlpha = false;
};

struct TextureLayout {
    static constexpr int kMaxSide = 4096;

    /// The bake's, with new UVs and pages. A receiver that light passes through has no pages, and no charts.
    LightmapLayout layout;
    std::vector<std::shared_ptr<const Mesh>> meshes;  ///< For each receiver, the mesh that its cut is of.
    std::vector<TextureChart> charts;
    std::vector<TexturePage> pages;
    float colourDetail = 1;  ///< The fraction of the colour textures' resolution that there was room for.
};

/// `sizeOf` gives a texture's size in pixels.
TextureLayout layOutTextures(const Scene& scene, const BakedLighting& lighting,
                             const std::function<vec2(const Texture&)>& sizeOf);

/// The texture's pixels at a triangle's corners. All are 0 if the mesh lacks the UV set.
Triangle2 texturePixelsOf(const TextureUse& use, vec2 textureSize, const Mesh& mesh, size_t triangle);

}  // namespace kiln
