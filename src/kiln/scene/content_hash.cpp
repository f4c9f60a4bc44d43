#include "kiln/scene/content_hash.hpp"

#include "kiln/core/hash.hpp"
#include "kiln/scene/texture_role.hpp"

namespace kiln {
namespace {

uint64_t hashMaterial(const Material& m) {
    uint64_t hash = hashBytes(bytesOf(m.group));
    for (const TextureRole role : kTextureRoles) {
        const TextureUse* use = textureFor(m, role);
        hash =
            use ? hashValues(hash, use->texture->contentHash, use->textureFromUv, use->wrapU, use->wrapV, use->nearest)
                : hashValues(hash, false);
    }
    return hashValues(hash, m.baseColour, m.emissionNits, m.alphaMode, m.alphaCutoff, m.doubleSided, m.metallic,
                      m.roughness, m.specular, m.transmission, m.diffuseTransmission, m.diffuseTransmissionColour,
                      m.thickness, m.absorptionPerMetre);
}

// A sum over the triangles, so that it does not change when they are reordered or split among pages.
uint64_t hashSurface(const Mesh& mesh, const Material& material) {
    std::vector<uint64_t> vertices(mesh.positions.size());
    const auto add = [&](const auto& attribute) {
        for (size_t v = 0; v < attribute.size(); ++v) vertices[v] = hashValues(vertices[v], attribute[v]);
    };
    add(mesh.positions);
    add(mesh.normals);
    add(mesh.colours);
    for (const TextureRole role : kTextureRoles) {
        if (const TextureUse* use = textureFor(material, role); use && mesh.hasUvSet(use->uvSet))
            add(mesh.uvSets[use->uvSet]);
    }
    const uint64_t seed = hashMaterial(material);
    uint64_t sum = 0;
    for (size_t t = 0; t < mesh.triangleCount(); ++t) sum += hashValues(seed, mesh.corners(vertices, t));
    return sum;
}

}  // namespace

std::map<uint32_t, uint64_t> contentHashes(const Scene& scene) {
    std::map<uint32_t, uint64_t> hashes;
    std::map<std::pair<const Mesh*, const Material*>, uint64_t> surfaces;
    for (const Instance& i : scene.instances) {
        const auto [surface, added] = surfaces.try_emplace({i.mesh.get(), i.material.get()});
        if (added) surface->second = hashSurface(*i.mesh, i.material ? *i.material : Material{});
        // An odd factor is invertible modulo 2^64, and the sum is the same however a mesh is split.
        hashes[i.id.object] +=
            surface->second *
            (hashValues(0, i.worldFromMesh, i.still, i.casts, i.receives, i.densityScale, i.divisible) | 1);
    }
    for (const Light& l : scene.lights) {
        if (l.object == kNone) continue;
        uint64_t& hash = hashes[l.object];
        hash = hashValues(hash, l.type, l.mode, l.position, l.direction, l.intensity, l.rangeMetres, l.innerConeRadians,
                          l.outerConeRadians, l.radius);
        if (l.hasArea()) hash = hashValues(hash, l.halfAxes());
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

uint64_t hashOfSky(const Sky& sky) {
    const uint64_t hash = hashValues(0, sky.radianceNits);
    return sky.picture ? hashBytes(bytesOf(sky.picture->pixels), hashValues(hash, sky.picture->width)) : hash;
}

uint64_t hashOfScene(const Scene& scene) {
    uint64_t hash = hashBytes(bytesOf(scene.viewpoints), hashOfSky(scene.sky));
    for (const auto& [object, content] : contentHashes(scene)) hash = hashValues(hash, object, content);
    for (const Light& l : scene.lights) {
        if (l.object == kNone) hash = hashValues(hash, l.type, l.position, l.direction, l.intensity, l.radius);
    }
    return hash;
}

}  // namespace kiln
