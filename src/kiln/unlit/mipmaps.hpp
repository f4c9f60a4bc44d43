#pragma once

#include "kiln/scene/material.hpp"

namespace kiln {

/// A colour texture, to be read as a GPU would.
class Mipmaps {
public:
    explicit Mipmaps(Image<Rgba8> image);

    vec2 size() const { return {levels_[0].width, levels_[0].height}; }

    /// Linear colour and alpha at `at`, averaged over about `width`. Both are in pixels of the largest level.
    vec4 sample(const TextureUse& use, vec2 at, float width) const;

private:
    std::vector<Image<Rgba8>> levels_;
};

}  // namespace kiln
