#include "kiln/jobs/bake_key.hpp"

#include <nlohmann/json.hpp>

#include "kiln/core/hash.hpp"
#include "kiln/io/lighting/sections.hpp"
#include "kiln/scene/content_hash.hpp"

namespace kiln {
namespace {

// Hashes what content hashes omit but the layout or the random numbers depend on: the order of things, how triangles
// share vertices, and the UVs that may be kept for the lightmap.
uint64_t hashOfOrder(const Scene& scene) {
    uint64_t hash = 0;
    std::map<const Mesh*, size_t> numbers;
    for (const Instance& instance : scene.instances) {
        const auto [number, added] = numbers.try_emplace(instance.mesh.get(), numbers.size());
        hash = hashValues(hash, instance.id, number->second, instance.worldFromMesh);
        if (!added) continue;
        hash = hashBytes(bytesOf(instance.mesh->positions), hashBytes(bytesOf(instance.mesh->indices), hash));
        for (const std::vector<vec2>& uvs : instance.mesh->uvSets) hash = hashBytes(bytesOf(uvs), hash);
    }
    for (const Light& light : scene.lights)
        hash = hashBytes(bytesOf(light.group), hashValues(hash, light.object, light.mode));
    for (const Fire& fire : scene.fires) hash = hashValues(hash, fire.id);
    return hash;
}

}  // namespace

uint64_t BakeKey::thisBuild() { return hashValues(sourceHash(), uint32_t(sizeof(size_t))); }

BakeKey BakeKey::of(const Scene& scene, const BakeSettings& settings) {
    return {thisBuild(), hashBytes(bytesOf(settingsToJson(settings).dump())),
            hashValues(hashOfScene(scene), hashOfOrder(scene))};
}

}  // namespace kiln
