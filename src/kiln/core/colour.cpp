#include "kiln/core/colour.hpp"

namespace kiln {
namespace {

const std::array<float, 256> kLinearOfByte = [] {
    std::array<float, 256> table{};
    for (size_t code = 0; code < table.size(); ++code) {
        const double value = double(code) / 255;
        table[code] = float(value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4));
    }
    return table;
}();

uint8_t encode(float linear) {
    if (!(linear > 0)) return 0;
    if (linear >= 1) return 255;
    const float value = linear <= 0.0031308f ? 12.92f * linear : 1.055f * std::pow(linear, 1 / 2.4f) - 0.055f;
    return uint8_t(std::lround(255 * value));
}

}  // namespace

vec3 linearFromSrgb(Rgb8 encoded) {
    return {kLinearOfByte[encoded.r], kLinearOfByte[encoded.g], kLinearOfByte[encoded.b]};
}

Rgb8 srgbFromLinear(vec3 linear) { return {encode(linear.r), encode(linear.g), encode(linear.b)}; }

}  // namespace kiln
