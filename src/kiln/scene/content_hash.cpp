#include "kiln/scene/content_hash.hpp"

#include "kiln/core/hash.hpp"

namespace kiln {
namespace {

template <class T>
uint64_t hashCorners(uint64_t hash, const Mesh& mesh, const std::vector<T>& attribute) {
    std::vector<T> corners;
    if (!attribute.empty()) {
        corners.reserve(mesh.indices.size());
        for (const uint32_t index : mesh.indices) corners.push_back(attribute[index]);
    }
    return hashBytes(bytesOf(corners), hash);
}

uint64_t hashTexture(uint64_t hash, const Mesh& mesh, const TextureUse& use) {
    if (!use.texture) return hashValues(hash, false);
    if (mesh.hasUvSet(use.uvSet)) hash = hashCorners(hash, mesh, mesh.uvSets[use.uvSet]);
    return hashValues(hash, use.texture->contentHash, use.textureFromUv, use.wrapU, use.wrapV, use.nearest);
}

uint64_t hashSurface(const Mesh& mesh, const Material& m) {
    uint64_t hash =
        hashCorners(hashCorners(hashCorners(0, mesh, mesh.positions), mesh, mesh.normals), mesh, mesh.colours);
    hash = hashTexture(hashTexture(hash, mesh, m.baseColourTexture), mesh, m.emissionTexture);
    if (!m.group.empty()) hash = hashBytes(bytesOf(m.group), hash);
    return hashValues(hash, m.baseColour, m.emissionNits, m.alphaMode, m.alphaCutoff, m.transmission, m.doubleSided);
}

}  // namespace

std::map<uint32_t, uint64_t> contentHashes(const Scene& scene) {
    std::map<uint32_t, uint64_t> hashes;
    std::map<std::pair<const Mesh*, const Material*>, uint64_t> surfaces;
    for (const Instance& i : scene.instances) {
        const auto [surface, added] = surfaces.try_emplace({i.mesh.get(), i.material.get()});
        if (added) surface->second = hashSurface(*i.mesh, i.material ? *i.material : Material{});
        uint64_t& hash = hashes[i.id.object];
        hash = hashValues(hash, surface->second, i.worldFromMesh, i.still, i.casts, i.receives, i.densityScale);
    }
    for (const Light& l : scene.lights) {
        if (l.object == kNone) continue;
        uint64_t& hash = hashes[l.object];
        hash = hashValues(hash, l.type, l.mode, l.position, l.direction, l.intensity, l.rangeMetres, l.innerConeRadians,
                          l.outerConeRadians, l.radius);
        if (!l.group.empty()) hash = hashBytes(bytesOf(l.group), hash);
        if (!l.profile) continue;
        for (const auto* values : {&l.profile->verticalDegrees, &l.profile->horizontalDegrees, &l.profile->shares}) {
            hash = hashBytes(bytesOf(*values), hashValues(hash, l.profileAxes));
        }
    }
    for (const Fire& f : scene.fires)
        hashes[f.id] = hashValues(hashes[f.id], f.baked, f.foot, f.bedMetres, f.heightMetres, f.intensity);
    return hashes;
}

}  // namespace kiln
