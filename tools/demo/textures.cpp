#include "cloister.hpp"
#include "kiln/kernel/random.h"

namespace kiln::demo {
namespace {

template <class At, class Pixel = std::invoke_result_t<At, vec2>>
Image<Pixel> painted(int width, int height, At at) {
    Image<Pixel> image(width, height);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) image.at(x, y) = at((vec2(x, y) + 0.5f) / vec2(width, height));
    }
    return image;
}

Rgba8 opaque(vec3 linear) { return {srgbFromLinear(linear), 255}; }

// From 0 to 1. It tiles, and its coarsest octave has `cells` across.
float cloudsAt(vec2 uv, int cells, int octaves = 4) {
    float sum = 0, total = 0;
    for (int octave = 0; octave < octaves; ++octave, cells *= 2) {
        const vec2 at = glm::fract(uv) * float(cells), blend = glm::smoothstep(0.0f, 1.0f, glm::fract(at));
        const auto corner = [&](int x, int y) {
            return randomOf((int(at.x) + x) % cells, (int(at.y) + y) % cells, cells);
        };
        const float weight = std::pow(0.6f, float(octave));
        sum += weight * glm::mix(glm::mix(corner(0, 0), corner(1, 0), blend.x),
                                 glm::mix(corner(0, 1), corner(1, 1), blend.x), blend.y);
        total += weight;
    }
    return sum / total;
}

// `heightAt` is in repeats of the texture.
template <class HeightAt>
Image<Rgba8> normalMapOf(int side, HeightAt heightAt) {
    const Image<float> heights = painted(side, side, heightAt);
    return painted(side, side, [&](vec2 uv) {
        const ivec2 at = ivec2(uv * float(side)) + side;
        const auto beside = [&](int x, int y) { return heights.at((at.x + x) % side, (at.y + y) % side); };
        const vec3 normal(beside(-1, 0) - beside(1, 0), beside(0, 1) - beside(0, -1), 2 / float(side));
        return Rgba8(glm::normalize(normal) * 127.5f + 128.0f, 255);
    });
}

struct Block {
    ivec2 place;
    float fromJoint;  // From 0 in the mortar to 1 on the face.
};

Block blockAt(vec2 uv, ivec2 blocks) {
    const int course = int(uv.y * float(blocks.y));
    const vec2 at = vec2(glm::fract(uv.x + (0.5f * float(course) + 0.3f * randomOf(course)) / float(blocks.x)), uv.y) *
                    vec2(blocks);
    const vec2 inside = (0.5f - glm::abs(glm::fract(at) - 0.5f)) / vec2(blocks);
    return {ivec2(at), glm::smoothstep(0.0f, 0.008f, std::min(inside.x, inside.y) - 0.005f * cloudsAt(uv, 24, 2))};
}

}  // namespace

float randomOf(int a, int b, int c) { return kernel::fractionOf(kernel::combineKeys(kernel::mixBits(a), b), c); }

uint32_t addMasonry(GltfBuilder& file, vec3 colour, ivec2 blocks, float roughness) {
    constexpr int kSide = 512;
    Json material = withColourTexture(file.texture(painted(kSide, kSide, [&](vec2 uv) {
        const auto [place, fromJoint] = blockAt(uv, blocks);
        const float shade = (0.8f + 0.3f * randomOf(place.x, place.y)) * (0.65f + 0.6f * cloudsAt(uv, 6, 6));
        return opaque(colour * vec3(1, 0.95f + 0.1f * randomOf(place.x, place.y, 1), 1) *
                      glm::mix(0.45f, shade, fromJoint));
    })));
    material["pbrMetallicRoughness"]["roughnessFactor"] = roughness;
    material["normalTexture"]["index"] = file.texture(normalMapOf(
        kSide, [&](vec2 uv) { return 0.003f * blockAt(uv, blocks).fromJoint + 0.006f * cloudsAt(uv, 16); }));
    return file.material(vec3(1), material);
}

Image<Rgba8> grassTexture() {
    return painted(256, 256, [](vec2 uv) {
        return opaque(glm::mix(vec3(0.03f, 0.1f, 0.03f), vec3(0.1f, 0.3f, 0.07f), cloudsAt(uv, 4)) *
                      (0.3f + 1.4f * cloudsAt(uv, 64, 3)));
    });
}

// Pointed leaves on both sides of a stem.
Image<Rgba8> sprigTexture() {
    return painted(128, 128, [](vec2 uv) {
        for (int leaf = 0; leaf < 9; ++leaf) {
            const float side = leaf == 8 ? 0 : float(leaf % 2 * 2 - 1), angle = side * (0.9f + 0.3f * randomOf(leaf));
            const vec2 axis(std::sin(angle), -std::cos(angle)), from = uv - vec2(0.5f, 0.95f - 0.075f * float(leaf));
            const float along = glm::dot(from, axis) / (leaf == 8 ? 0.33f : 0.45f);
            if (along > 0 && along < 1 &&
                std::abs(cross2(from, axis)) < 0.075f * std::sin(kPi * along * std::sqrt(along)))
                return opaque(vec3(0.14f, 0.36f, 0.08f) * (0.7f + 0.6f * randomOf(leaf, 1)));
        }
        return Rgba8(srgbFromLinear({0.12f, 0.28f, 0.07f}), std::abs(uv.x - 0.5f) < 0.01f && uv.y > 0.3f ? 255 : 0);
    });
}

// A roundel in a lattice, with lead between the panes.
Image<Rgba8> stainedGlassTexture() {
    constexpr vec3 kBlue(0.03f, 0.12f, 0.9f), kTeal(0.05f, 0.45f, 0.7f), kRuby(0.9f, 0.03f, 0.05f),
        kGold(0.95f, 0.6f, 0.08f), kGreen(0.08f, 0.6f, 0.15f);
    return painted(256, 256, [&](vec2 uv) {
        const vec2 from = uv - 0.5f;
        const float ring = glm::length(from) / 0.125f;
        const bool roundel = ring < 3;
        const vec2 at = roundel ? vec2(ring, (std::atan2(from.y, from.x) / kPi + 1) * 4 + 0.5f * std::floor(ring))
                                : 4.0f * vec2(uv.x + uv.y, uv.x - uv.y + 1);
        const vec2 inside = 0.5f - glm::abs(glm::fract(at) - 0.5f);
        const bool lead = roundel ? (ring > 0.5f && inside.x < 0.08f) || (ring > 1 && inside.y * ring < 0.1f)
                                  : ring < 3.1f || std::min(inside.x, inside.y) < 0.06f;
        const ivec2 pane(at);
        const vec3 colour = !roundel                    ? ((pane.x + pane.y) % 2 ? kBlue : kTeal)
                            : pane.x == 1               ? kRuby
                            : pane.x == 2 && pane.y % 2 ? kGreen
                                                        : kGold;
        return opaque(lead ? vec3(0.003f) : colour * (0.6f + 0.5f * cloudsAt(uv, 12, 2)));
    });
}

Image<Rgba8> rippleTexture() {
    return normalMapOf(128, [](vec2 uv) { return 0.01f * cloudsAt(uv, 7, 2); });
}

// Blue overhead, with the last of the sunset behind the chapel's left, over dark land.
Image<vec3> duskSky() {
    return painted(512, 256, [](vec2 uv) {
        const float height = std::max(std::cos(kPi * uv.y), 0.0f);
        const float towardsSun = std::pow(0.5f + 0.5f * std::cos(2 * kPi * (uv.x - 0.06f)), 3.0f);
        const vec3 horizon = glm::mix(vec3(0.7f, 0.9f, 1.9f), vec3(6.5f, 2.4f, 1.3f), towardsSun);
        const vec3 clear = glm::mix(vec3(0.25f, 0.62f, 1.9f), horizon, std::exp(-5 * height));
        const float cloud = glm::smoothstep(0.5f, 0.8f, cloudsAt({uv.x, 4 * uv.y}, 8)) * (1 - height);
        const vec3 sky =
            2.2f * glm::mix(clear, glm::mix(vec3(0.6f, 0.6f, 1.2f), vec3(2.4f, 1.1f, 1.3f), towardsSun), cloud);
        return glm::mix(sky, vec3(0.12f, 0.2f, 0.25f), glm::smoothstep(0.495f, 0.53f, uv.y));
    });
}

}  // namespace kiln::demo
