#pragma once

namespace kiln {

/// How a bake is stored. None of these changes the bake itself.
struct WriteOptions {
    /// For shipping: compress the geometry and the light, and leave out the 8-bit fallback and what a rebake needs.
    bool compress = false;

    /// Multiply colour and light into plain unlit textures, which any viewer shows. Nothing else of the bake is kept.
    bool unlit = false;

    /// Store the mean colour of the sky in place of its picture.
    bool omitSky = false;
};

}  // namespace kiln
