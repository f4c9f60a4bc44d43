#include "kiln/scene/sky_picture.hpp"

namespace kiln {

double skyTexelSteradians(int row, const Image<vec3>& picture) {
    const double step = std::numbers::pi / picture.height;
    return (std::cos(row * step) - std::cos((row + 1) * step)) * 2 * std::numbers::pi / picture.width;
}

namespace {

Image<vec3> downsampled(const Image<vec3>& picture, int width, int height) {
    Image<vec3> small(width, height);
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

// One texel in a thousand may differ visibly, so a soft horizon passes and a sun or a cloud's edge does not.
bool looksTheSame(const Image<vec3>& small, const Image<vec3>& picture, float meanNits) {
    constexpr float kVisible = 0.02f, kGlaring = 0.25f, kBlack = 1e-2f;
    size_t visible = 0;
    for (int y = 0; y < picture.height; ++y) {
        for (int x = 0; x < picture.width; ++x) {
            const vec3 seen = sampleBilinear<vec3>(small, (vec2(x, y) + 0.5f) / vec2(picture.width, picture.height));
            const float error = largest(glm::abs(seen - picture.at(x, y))) / (largest(seen) + kBlack * meanNits);
            visible += error > kVisible;
            if (error > kGlaring || 1000 * visible > picture.pixels.size()) return false;
        }
    }
    return true;
}

}  // namespace

Image<vec3> reduceSkyPicture(const Image<vec3>& picture) {
    return downsampled(picture, std::min(picture.width, 2 * kMaxSkyRows), std::min(picture.height, kMaxSkyRows));
}

Image<vec3> smallestLikenessOfSky(const Image<vec3>& picture) {
    constexpr int kFewestRows = 64;
    const Image<vec3> whole = reduceSkyPicture(picture);
    const float meanNits = largest(meanOfSky(whole));
    Image<vec3> best = whole;
    while (best.height >= 2 * kFewestRows && best.height % 2 == 0 && best.width % 2 == 0) {
        Image<vec3> half = downsampled(best, best.width / 2, best.height / 2);
        if (!looksTheSame(half, whole, meanNits)) break;
        best = std::move(half);
    }
    return best;
}

vec3 meanOfSky(const Image<vec3>& picture) {
    dvec3 power(0);
    for (int y = 0; y < picture.height; ++y) {
        const double steradians = skyTexelSteradians(y, picture);
        for (int x = 0; x < picture.width; ++x) power += dvec3(picture.at(x, y)) * steradians;
    }
    return power / (4 * std::numbers::pi);
}

}  // namespace kiln
