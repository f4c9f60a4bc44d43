#include "kiln/effects/glitter.hpp"

#include "kiln/effects/finite.hpp"

namespace kiln {
namespace {

constexpr Rgba8 kClear(255, 255, 255, 0);

// In [0, 1)³, and not stratified, since real glitter clumps.
vec3 randomPoint(uint32_t pattern, uint32_t index) {
    const uint32_t key = kernel::combineKeys(kernel::mixBits(pattern), index);
    const auto along = [key](uint32_t axis) { return kernel::fractionOfBits(kernel::mixBits(key + axis)); };
    return {along(1), along(2), along(3)};
}

// Calls `paint(alpha, distance)` for the texels within `radius` of a point, across the square image's edges.
template <class Paint>
void paintDisc(Image<Rgba8>& image, vec2 uv, float radius, Paint paint) {
    const vec2 centre = uv * float(image.width);
    const ivec2 low = glm::floor(centre - radius), high = glm::floor(centre + radius);
    for (int y = low.y; y <= high.y; ++y) {
        for (int x = low.x; x <= high.x; ++x) {
            const float distance = glm::distance(vec2(x, y) + 0.5f, centre);
            if (distance <= radius) paint(image.at(x & (image.width - 1), y & (image.width - 1)).a, distance);
        }
    }
}

Image<Rgba8> downsample(const Image<Rgba8>& image, bool keepsPeaks) {
    Image<Rgba8> half(std::max(image.width / 2, 1), std::max(image.height / 2, 1));
    for (int y = 0; y < half.height; ++y) {
        for (int x = 0; x < half.width; ++x) {
            glm::ivec4 sum(0), peak(0);
            for (int k = 0; k < 4; ++k) {
                const glm::ivec4 texel =
                    image.at(std::min(2 * x + k % 2, image.width - 1), std::min(2 * y + k / 2, image.height - 1));
                sum += texel;
                peak = glm::max(peak, texel);
            }
            half.at(x, y) = keepsPeaks ? peak : (sum + 2) / 4;
        }
    }
    return half;
}

}  // namespace

Glitter inRange(Glitter glitter) {
    for (const GlitterNumber& number : kGlitterNumbers) {
        float& value = glitter.*number.member;
        value = std::isnan(value) ? Glitter().*number.member : std::clamp(value, number.least, number.most);
    }
    return glitter;
}

float fleckTile(const Glitter& glitter) {
    const Glitter clamped = inRange(glitter);
    return clamped.tile * clamped.scale;
}

float sparkleTile(const Glitter& glitter) {
    const Glitter clamped = inRange(glitter);
    return kernel::kSparklesPerTile * clamped.sparkleSize * clamped.speed * clamped.scale;
}

Image<Rgba8> makeFleckTexture(const Glitter& glitter) {
    Image<Rgba8> image(kernel::kFleckSide, kernel::kFleckSide, kClear);
    const auto count = uint32_t(std::lround(inRange(glitter).flecks));
    for (uint32_t i = 0; i < count; ++i) {
        const vec3 dot = randomPoint(kernel::kGlitterFlecks, i);
        const float radius = 1.2f + dot.z;
        paintDisc(image, dot, radius, [radius](uint8_t& alpha, float distance) {
            alpha = std::max(alpha, uint8_t(std::lround(255 * (1 - glm::smoothstep(radius / 2, radius, distance)))));
        });
    }
    return image;
}

// Discs overlap, so they are added until enough texels are covered.
Image<Rgba8> makeSparkleTexture(const Glitter& glitter) {
    const Glitter clamped = inRange(glitter);
    const float across = kernel::kSparklesPerTile * clamped.speed;
    int side = 128;
    while (side < 1024 && float(side) < 3 * across) side *= 2;
    Image<Rgba8> image(side, side, kClear);
    const auto wanted = size_t(std::lround(float(image.pixels.size()) * clamped.sparkleAmount / 100));
    size_t covered = 0;
    for (uint32_t i = 0; covered < wanted; ++i) {
        paintDisc(image, randomPoint(kernel::kGlitterSparkles, i), float(side) / across / 2,
                  [&](uint8_t& alpha, float) {
                      covered += alpha == 0;
                      alpha = kernel::kSparkleAlpha;
                  });
    }
    return image;
}

std::vector<Image<Rgba8>> makeMipmaps(Image<Rgba8> image, uint32_t keepPeaks) {
    std::vector<Image<Rgba8>> levels;
    levels.push_back(std::move(image));
    while (levels.back().pixels.size() > 1) levels.push_back(downsample(levels.back(), levels.size() <= keepPeaks));
    return levels;
}

uint32_t pieceSeed(uint64_t modelSeed, uint32_t piece) {
    return kernel::seedOfPiece(uint32_t(modelSeed >> 32), uint32_t(modelSeed), piece);
}

float sampleAlpha(const Image<Rgba8>& texture, vec2 uv) {
    if (texture.empty()) return 0;
    const ivec2 size(texture.width, texture.height);
    const vec2 at = vec2(wrapped(uv.x, 1), wrapped(uv.y, 1)) * vec2(size) - 0.5f, blend = glm::fract(at);
    const ivec2 low = ivec2(glm::floor(at)) + size;
    const auto alpha = [&](int x, int y) { return float(texture.at((low.x + x) % size.x, (low.y + y) % size.y).a); };
    return glm::mix(glm::mix(alpha(0, 0), alpha(1, 0), blend.x), glm::mix(alpha(0, 1), alpha(1, 1), blend.x), blend.y) /
           255;
}

}  // namespace kiln
