#pragma once

#include "kiln/bake/texels.hpp"
#include "kiln/baked/layout.hpp"
#include "kiln/core/image.hpp"

namespace kiln {

/// Turns values at points into pages. A buried texel takes the nearest point of its own chart. One that no chart owns
/// takes the nearest of any, so that mipmaps, bicubic reads and block compression take in no black.
class PagePainter {
public:
    PagePainter() = default;
    PagePainter(const Texels& texels, const LightmapLayout& layout);

    /// `pixelOf` gives a point's pixel.
    template <class PixelOf, class Pixel = std::invoke_result_t<PixelOf, uint32_t>>
    Image<Pixel> paint(size_t page, PixelOf pixelOf) const {
        Image<Pixel> image(pageSize_, pageSize_);
        const uint32_t* sources = &sourceAt_[page * image.pixels.size()];
        parallelFor(image.pixels.size(), 16384, [&](size_t i) {
            if (sources[i] != kNone) image.pixels[i] = pixelOf(sources[i]);
        });
        return image;
    }

    /// The point that a texel, of any page, is painted from. kNone if its page has none.
    uint32_t sourceAt(size_t texel) const { return sourceAt_[texel]; }

private:
    int pageSize_ = 0;
    BulkVector<uint32_t> sourceAt_;
};

}  // namespace kiln
