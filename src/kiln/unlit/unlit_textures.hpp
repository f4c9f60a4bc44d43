// Colour and baked light multiplied together, exposed and tone-mapped: the finished picture of each matte surface.
#pragma once

#include "kiln/unlit/texture_layout.hpp"

namespace kiln {

class UnlitTextures {
public:
    /// Decodes the scene's colour textures, and lays out the pages. Throws a Failure. Both must outlive this.
    UnlitTextures(const Scene& scene, const BakedLighting& lighting);
    ~UnlitTextures();

    const TextureLayout& layout() const { return layout_; }

    /// In sRGB, with linear alpha.
    Image<Rgba8> paint(uint32_t page) const;

private:
    class ChartPainter;

    const Scene& scene_;
    const BakedLighting& lighting_;
    std::map<const Texture*, std::unique_ptr<class Mipmaps>> textures_;
    TextureLayout layout_;
};

}  // namespace kiln
