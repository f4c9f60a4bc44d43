#include "kiln/unlit/mipmaps.hpp"

#include "kiln/core/colour.hpp"

namespace kiln {
namespace {

vec4 decodePixel(Rgba8 pixel) { return {linearFromSrgb(pixel), float(pixel.a) / 255}; }

int wrapPixel(float pixel, int side, Wrap wrap) {
    const auto last = float(side - 1), period = float(wrap == Wrap::Mirror ? 2 * side : side);
    if (wrap != Wrap::Clamp) pixel -= period * std::floor(pixel / period);
    if (wrap == Wrap::Mirror && pixel > last) pixel = period - 1 - pixel;
    return pixel > 0 ? int(std::min(pixel, last)) : 0;
}

}  // namespace

Mipmaps::Mipmaps(Image<Rgba8> image) {
    levels_.push_back(std::move(image));
    while (std::max(levels_.back().width, levels_.back().height) > 1) {
        const Image<Rgba8>& large = levels_.back();
        Image<Rgba8> half(std::max(large.width / 2, 1), std::max(large.height / 2, 1));
        for (int y = 0; y < half.height; ++y) {
            for (int x = 0; x < half.width; ++x) {
                vec4 mean(0);
                for (int k = 0; k < 4; ++k)
                    mean += decodePixel(large.at(std::min(2 * x + k % 2, large.width - 1),
                                                 std::min(2 * y + k / 2, large.height - 1))) /
                            4.0f;
                half.at(x, y) = {srgbFromLinear(mean), uint8_t(std::lround(255 * mean.a))};
            }
        }
        levels_.push_back(std::move(half));
    }
}

vec4 Mipmaps::sample(const TextureUse& use, vec2 at, float width) const {
    const size_t number = width > 1 ? size_t(std::min(std::log2(width), float(levels_.size() - 1))) : 0;
    const Image<Rgba8>& level = levels_[number];
    at = at * vec2(level.width, level.height) / size() - 0.5f;
    if (use.nearest && number == 0) at = glm::round(at);
    const vec2 low = glm::floor(at), along = isFinite(at) ? at - low : vec2(0);
    const auto row = [&](float y) {
        const auto pixel = [&](float x) {
            return decodePixel(level.at(wrapPixel(x, level.width, use.wrapU), wrapPixel(y, level.height, use.wrapV)));
        };
        return glm::mix(pixel(low.x), pixel(low.x + 1), along.x);
    };
    return glm::mix(row(low.y), row(low.y + 1), along.y);
}

}  // namespace kiln
