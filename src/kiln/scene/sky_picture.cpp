#include "kiln/scene/sky_picture.hpp"

namespace kiln {

double skyTexelSteradians(int row, const Image<vec3>& picture) {
    const double step = std::numbers::pi / picture.height;
    return (std::cos(row * step) - std::cos((row + 1) * step)) * 2 * std::numbers::pi / picture.width;
}

Image<vec3> reduceSkyPicture(const Image<vec3>& picture) {
    Image<vec3> small(std::min(picture.width, 2 * kMaxSkyRows), std::min(picture.height, kMaxSkyRows));
    if (small.pixels.size() == picture.pixels.size()) return picture;
    Image<float> weights(small.width, small.height);
    for (int y = 0; y < picture.height; ++y) {
        const auto steradians = float(skyTexelSteradians(y, picture));
        for (int x = 0; x < picture.width; ++x) {
            const ivec2 to(x * small.width / picture.width, y * small.height / picture.height);
            small.at(to.x, to.y) += picture.at(x, y) * steradians;
            weights.at(to.x, to.y) += steradians;
        }
    }
    for (size_t i = 0; i < small.pixels.size(); ++i) small.pixels[i] /= weights.pixels[i];
    return small;
}

}  // namespace kiln
