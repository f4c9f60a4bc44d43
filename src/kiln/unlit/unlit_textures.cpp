#include "kiln/unlit/unlit_textures.hpp"

#include "kiln/core/colour.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/kernel/tone_map.h"
#include "kiln/unlit/mipmaps.hpp"

namespace kiln {

class UnlitTextures::ChartPainter {
public:
    ChartPainter(const UnlitTextures& all, const TextureChart& chart, Image<Rgba8>& page)
        : all_(all),
          chart_(chart),
          page_(page),
          baked_(all.lighting_.layout.receivers[chart.receiver]),
          mesh_(*all.layout_.meshes[chart.receiver]),
          nearest_(chart.size.x, chart.size.y, {kInfinity, kNone}) {
        if (const auto& material = all.scene_.instances[baked_.instance].material) material_ = *material;
    }

    void paint() {
        for (const uint32_t triangle : chart_.triangles) claimPixels(triangle);
        parallelFor(size_t(chart_.size.y), 16, [&](size_t y) { paintRow(int(y)); });
    }

private:
    Triangle2 pixelsOf(uint32_t triangle) const {
        Triangle2 corners = all_.layout_.layout.receivers[chart_.receiver].triangleUvs(triangle);
        for (vec2& corner : corners) corner = corner * vec2(page_.width, page_.height) - vec2(chart_.corner) - 0.5f;
        return corners;
    }

    // Each pixel within the gutter's width goes to its nearest triangle.
    void claimPixels(uint32_t triangle) {
        const Triangle2 corners = pixelsOf(triangle);
        const float reach = float(chart_.gutter) + 1;
        const auto [top, bottom] = std::minmax({corners[0].y, corners[1].y, corners[2].y});
        for (int y = std::max(int(top - reach), 0); y < std::min(int(bottom + reach) + 1, chart_.size.y); ++y) {
            float left = float(chart_.size.x), right = 0;
            for (size_t e = 0; e < 3; ++e) {
                const vec2 a = corners[e], way = corners[(e + 1) % 3] - a;
                if (std::min(a.y, a.y + way.y) > float(y) + reach || std::max(a.y, a.y + way.y) < float(y) - reach)
                    continue;
                for (const float side : {-reach, reach}) {
                    const float along =
                        way.y != 0 ? std::clamp((float(y) + side - a.y) / way.y, 0.0f, 1.0f) : float(side > 0);
                    left = std::min(left, a.x + way.x * along);
                    right = std::max(right, a.x + way.x * along);
                }
            }
            for (int x = std::max(int(left - reach), 0); x < std::min(int(right + reach) + 1, chart_.size.x); ++x) {
                const float distance =
                    glm::distance(interpolate(corners, nearestWeights(corners, vec2(x, y))), vec2(x, y));
                nearest_.at(x, y) = std::min(nearest_.at(x, y), {distance, triangle});
            }
        }
    }

    // The rest of the row repeats what is beside it, so that mipmaps and JPEG take in nothing strange.
    void paintRow(int y) {
        Rgba8* row = &page_.at(chart_.corner.x, chart_.corner.y + y);
        bool begun = false;
        for (int x = 0; x < chart_.size.x; ++x) {
            const uint32_t triangle = nearest_.at(x, y).second;
            if (triangle == kNone && begun) row[x] = row[x - 1];
            if (triangle == kNone) continue;
            row[x] = shade(triangle, vec2(x, y));
            if (!std::exchange(begun, true)) std::fill_n(row, x, row[x]);
        }
    }

    Rgba8 shade(uint32_t triangle, vec2 pixel) const {
        const Triangle2 own = pixelsOf(triangle);
        const vec3 weights = nearestWeights(own, pixel);
        const auto read = [&](const TextureUse& use) {
            if (!use.texture) return vec4(1);
            const Mipmaps& texture = *all_.textures_.at(use.texture.get());
            const Triangle2 at = texturePixelsOf(use, texture.size(), mesh_, triangle);
            const float areas = cross2(at[1] - at[0], at[2] - at[0]) / cross2(own[1] - own[0], own[2] - own[0]);
            return texture.sample(use, interpolate(at, weights), std::isfinite(areas) ? std::sqrt(std::abs(areas)) : 1);
        };
        vec4 colour = material_.baseColour * read(material_.baseColourTexture);
        if (!mesh_.colours.empty()) colour *= interpolate(mesh_.corners(mesh_.colours, triangle), weights);
        const BakedLighting& lighting = all_.lighting_;
        const vec3 lux = sampleBilinear<vec3>(lighting.pages[baked_.pages[triangle]].irradianceLux,
                                              interpolate(baked_.triangleUvs(triangle), weights));
        const vec3 nits = vec3(colour) * lux / kPi + material_.emissionNits * vec3(read(material_.emissionTexture));
        const vec3 exposed = nits * (lighting.exposure > 0 ? lighting.exposure : 1);
        return {srgbFromLinear(
                    kernel::neutralToneMap(exposed + kGlossOfToneMap * glm::min(lux * lighting.exposure / kPi, 1.0f))),
                uint8_t(std::lround(255 * std::clamp(colour.a, 0.0f, 1.0f)))};
    }

    // The tone map takes off what a non-metal's gloss adds, so without that, dark colours would turn black.
    static constexpr float kGlossOfToneMap = 0.04f;

    const UnlitTextures& all_;
    const TextureChart& chart_;
    Image<Rgba8>& page_;
    const ReceiverLayout& baked_;
    const Mesh& mesh_;
    Material material_;
    Image<std::pair<float, uint32_t>> nearest_;  // Each pixel's distance from its triangle, and that triangle.
};

UnlitTextures::UnlitTextures(const Scene& scene, const BakedLighting& lighting) : scene_(scene), lighting_(lighting) {
    std::vector<const Texture*> used;
    for (const ReceiverLayout& receiver : lighting.layout.receivers) {
        const Material* material = scene.instances[receiver.instance].material.get();
        if (!material) continue;
        for (const TextureUse* use : {&material->baseColourTexture, &material->emissionTexture}) {
            if (use->texture && textures_.try_emplace(use->texture.get()).second) used.push_back(use->texture.get());
        }
    }
    parallelFor(used.size(), 1,
                [&](size_t t) { textures_.at(used[t]) = std::make_unique<Mipmaps>(used[t]->decode().value()); });
    layout_ = layOutTextures(scene, lighting, [&](const Texture& texture) { return textures_.at(&texture)->size(); });
}

UnlitTextures::~UnlitTextures() = default;

Image<Rgba8> UnlitTextures::paint(uint32_t page) const {
    Image<Rgba8> image(layout_.pages[page].size.x, layout_.pages[page].size.y, Rgba8(96, 96, 96, 255));
    parallelFor(layout_.charts.size(), 1, [&](size_t c) {
        if (layout_.charts[c].page == page) ChartPainter(*this, layout_.charts[c], image).paint();
    });
    return image;
}

}  // namespace kiln
