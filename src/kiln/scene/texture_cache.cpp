#include "kiln/scene/texture_cache.hpp"

#include "kiln/core/colour.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/kernel/surface.h"

namespace kiln {
namespace {

// Box-filters `source` down to at most `maxSide`, reading each pixel through `read`.
template <class Value, class Read>
Image<Value> shrink(const Image<Rgba8>& source, int maxSide, Read read) {
    Image<Value> small(std::min(source.width, maxSide), std::min(source.height, maxSide));
    for (int y = 0; y < small.height; ++y) {
        const int top = y * source.height / small.height, bottom = (y + 1) * source.height / small.height;
        for (int x = 0; x < small.width; ++x) {
            const int left = x * source.width / small.width, right = (x + 1) * source.width / small.width;
            decltype(read(Rgba8())) sum(0);
            for (int row = top; row < bottom; ++row) {
                for (int column = left; column < right; ++column) sum += read(source.at(column, row));
            }
            small.at(x, y) = Value(sum / float((bottom - top) * (right - left)));
        }
    }
    return small;
}

ReducedTexture reduce(const Image<Rgba8>& image) {
    ReducedTexture reduced;
    reduced.colour = shrink<vec3>(image, ReducedTexture::kMaxColourSide, [](Rgba8 p) { return linearFromSrgb(p); });
    dvec3 sum(0);
    for (const vec3& colour : reduced.colour.pixels) sum += colour;
    reduced.mean = sum / double(reduced.colour.pixels.size());
    if (std::any_of(image.pixels.begin(), image.pixels.end(), [](Rgba8 p) { return p.a < 255; })) {
        // The half makes the conversion to a byte round to nearest.
        reduced.alpha = shrink<uint8_t>(image, ReducedTexture::kMaxAlphaSide, [](Rgba8 p) { return p.a + 0.5f; });
    }
    return reduced;
}

vec3 meanOf(const TextureUse& use, TextureCache& textures) {
    return use.texture ? textures.get(use.texture).mean : vec3(1);
}

}  // namespace

void TextureCache::prepare(std::span<const std::shared_ptr<const Texture>> textures, Progress& progress) {
    std::vector<decltype(reduced_)::iterator> missing;
    for (const auto& texture : textures) {
        if (!texture) continue;
        if (const auto [entry, added] = reduced_.try_emplace(texture); added) missing.push_back(entry);
    }
    std::vector<std::string> problems(missing.size());
    parallelFor(missing.size(), 1, [&](size_t i) {
        Result<Image<Rgba8>> image = missing[i]->first->decode();
        if (!image) {
            problems[i] = image.error().message;
        } else if (!image->empty()) {
            missing[i]->second = reduce(image.value());
        }
    });
    for (size_t i = 0; i < missing.size(); ++i) {
        if (problems[i].empty()) continue;
        progress.warn(
            fmt::format("texture '{}' is baked as its material's factor: {}", missing[i]->first->name, problems[i]));
    }
}

const ReducedTexture& TextureCache::get(const std::shared_ptr<const Texture>& texture) {
    Progress silent;
    prepare({&texture, 1}, silent);
    return reduced_.at(texture);
}

void appendTextures(const Material* material, std::vector<std::shared_ptr<const Texture>>& textures) {
    if (material)
        textures.insert(textures.end(), {material->baseColourTexture.texture, material->emissionTexture.texture});
}

SurfaceAttributes surfaceAttributes(const Material& material, TextureCache& textures) {
    return {glm::min(vec3(material.baseColour) * meanOf(material.baseColourTexture, textures), kernel::kMaxAlbedo),
            material.emissionNits * meanOf(material.emissionTexture, textures)};
}

}  // namespace kiln
