#include "baked_reader.hpp"

#include "kiln/bake/flatten.hpp"
#include "kiln/kernel/path.h"

namespace kiln::bench {
namespace {

GltfContents readBaked(const std::filesystem::path& path) {
    GltfContents file = readGltf(path).value();
    if (!file.lighting) refuse("'{}' is not baked", path.string());
    // A decal is seen, though it casts no shadow.
    for (Instance& instance : file.scene.instances) instance.casts = instance.drawn;
    return file;
}

}  // namespace

BakedReader::BakedReader(const std::filesystem::path& path)
    : file(readBaked(path)), lighting(file.lighting.value()), geometry(flattenWhole(file.scene)) {
    for (const ReceiverLayout& receiver : lighting.layout.receivers) {
        if (const PlacedMesh* mesh = geometry.scene().find(file.scene.instances[receiver.instance].id))
            receivers_[mesh->first] = &receiver;
    }
}

std::optional<BakedReader::Seen> BakedReader::look(vec3 from, vec3 direction, float reach) const {
    const kernel::Tables& tables = geometry.scene().tables;
    kernel::Ray ray{from, 0, direction, reach};
    kernel::Hit hit = geometry.closestHit(ray);
    while (hit.triangle != kNone && !kernel::hitsFront(tables, ray, hit) &&
           !(tables.materials[tables.triangles[hit.triangle].material].flags & kernel::kMaterialDoubleSided))
        hit = geometry.closestHit(ray = kernel::continuePast(ray, hit));
    const auto next = receivers_.upper_bound(hit.triangle);
    if (hit.triangle == kNone || next == receivers_.begin()) return std::nullopt;
    const auto& [first, receiver] = *std::prev(next);
    const uint32_t t = hit.triangle - first;
    if (t >= receiver->pages.size()) return std::nullopt;

    const Instance& instance = file.scene.instances[receiver->instance];
    const vec3 weights(1 - hit.barycentrics.x - hit.barycentrics.y, hit.barycentrics);
    const Normals normals = Placement(instance.worldFromMesh).normalsAt(*instance.mesh, t, weights);
    const float side = glm::dot(normals.face, direction) < 0 ? 1 : -1;
    const vec3 lux = sampleBilinear<vec3>(lighting.pages[receiver->pages[t]].irradianceLux,
                                          interpolate(receiver->triangleUvs(t), weights));
    return Seen{&instance,
                interpolate(geometry.scene().corners(hit.triangle), weights),
                {side * normals.shading, side * normals.face},
                tables.triangles[hit.triangle].rayOffset,
                kernel::brightnessOf(lux)};
}

}  // namespace kiln::bench
