#pragma once

#include <map>

#include "kiln/kernel/tables.h"
#include "kiln/scene/mesh.hpp"
#include "kiln/scene/texture_cache.hpp"

namespace kiln {

/// Whether a material blocks all light everywhere.
bool isOpaque(const Material& material);

/// Adds materials and their reduced textures to the kernel's tables, each once.
class MaterialPacker {
public:
    MaterialPacker(kernel::Tables& tables, TextureCache& textures, std::span<const std::string> groups)
        : tables_(tables), textures_(textures), groups_(groups) {}

    /// The index of `material` as it looks on `mesh`. A texture that the mesh has no UVs for counts as its mean,
    /// which is in `whole`.
    uint32_t add(const Material& material, const SurfaceAttributes& whole, const Mesh& mesh);

private:
    kernel::PackedTexture colourTexture(const TextureUse& use);
    kernel::PackedTexture alphaTexture(const TextureUse& use);

    kernel::Tables& tables_;
    TextureCache& textures_;
    std::span<const std::string> groups_;
    std::map<std::pair<const Material*, std::array<bool, 3>>, uint32_t> materials_;
    std::map<const Texture*, uint32_t> firstColours_;
    std::map<const Texture*, uint32_t> firstAlphas_;
};

}  // namespace kiln
