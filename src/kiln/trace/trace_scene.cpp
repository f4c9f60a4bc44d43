#include "kiln/trace/trace_scene.hpp"

#include "kiln/core/parallel.hpp"
#include "kiln/trace/light_packing.hpp"
#include "kiln/trace/material_packer.hpp"

namespace kiln {
namespace {

// The scene's centre, snapped to a grid about as coarse as the scene is large, so that a small edit does not move it.
dvec3 chooseOrigin(const Scene& scene) {
    const Bounds<dvec3> bounds = bakedBounds(scene);
    if (bounds.empty()) return dvec3(0);
    const double step = std::exp2(std::floor(std::log2(std::max(double(largest(bounds.size())), 1e-9))));
    return glm::round(bounds.centre() / step) * step;
}

class Flattener {
public:
    Flattener(TraceScene& flat, TextureCache& textures)
        : flat_(flat), textures_(textures), materials_(flat.tables, textures, flat.groups) {}

    void add(const GatheredInstance& caster) {
        const Mesh& mesh = *caster.mesh;
        const Placement placement(caster.worldFromMesh, flat_.origin);
        const auto firstVertex = uint32_t(flat_.vertices.size()), first = uint32_t(flat_.indices.size());
        flat_.firstTriangles[caster.id] = first;
        for (const vec3 position : mesh.positions) flat_.vertices.push_back(placement.position(position));
        flat_.indices.resize(first + mesh.triangleCount());
        flat_.tables.triangles.resize(flat_.indices.size());

        parallelFor(mesh.triangleCount(), 4096, [&](size_t t) {
            flat_.indices[first + t] =
                glm::uvec3(mesh.indices[3 * t], mesh.indices[3 * t + 1], mesh.indices[3 * t + 2]) + firstVertex;
            const Triangle3 corners = flat_.corners(uint32_t(first + t));
            kernel::PackedTriangle& packed = flat_.tables.triangles[first + t];
            packed.normal = unitOr(placement.frontArea(corners), vec3(0));
            packed.planeOffset = float(glm::dot(dvec3(packed.normal), dvec3(corners[0])));
            packed.rayOffset = rayOffsetOf(corners);
            packed.emitter = kNone;
        });
        materials_.pack(caster, first);
        if (largest(caster.attributes.emissionNits) > 0) addEmitters(caster, first);
    }

private:
    void addEmitters(const Caster& caster, uint32_t first) {
        const std::span<const TriangleFit> fits = textures_.fits(caster, TextureRole::Emission);
        for (uint32_t t = 0; t < caster.mesh->triangleCount(); ++t) {
            const Triangle3 corners = flat_.corners(first + t);
            const kernel::PackedMapping mapping = packMapping(*caster.mesh, caster.material->emissionTexture, fits, t);
            const auto area = float(glm::length(areaVector(corners)));
            if (!(area > 0) || largest(mapping.gain + mapping.offset) <= 0) continue;
            flat_.tables.triangles[first + t].emitter = uint32_t(flat_.tables.emitters.size());
            flat_.tables.emitters.push_back(
                {corners[0], corners[1] - corners[0], corners[2] - corners[0], mapping, area, first + t, 0});
        }
    }

    TraceScene& flat_;
    const TextureCache& textures_;
    MaterialPacker materials_;
};

}  // namespace

kernel::SceneConstants groupLayoutOf(const Scene& scene) {
    const std::vector<std::string> groups = lightGroupsOf(scene);
    const bool mixed = std::ranges::count(scene.lights, LightMode::Mixed, &Light::mode) > 0;
    return {.groupCount = uint32_t(groups.size()),
            .sumCount = uint32_t(groups.size()) * (mixed ? 2 : 1),
            .fireGroup = hasBakedFire(scene) ? groupNumber(groups, kFireGroup) : 0};
}

TraceScene packScene(const Scene& scene, std::span<const GatheredInstance> instances, TextureCache& textures,
                     std::optional<dvec3> origin) {
    std::vector<const GatheredInstance*> opaque, nonOpaque, emissionOnly;
    size_t triangleCount = 0;
    for (const GatheredInstance& instance : instances) {
        (!instance.casts ? emissionOnly : isOpaque(*instance.material) ? opaque : nonOpaque).push_back(&instance);
        triangleCount += instance.mesh->triangleCount();
    }

    TraceScene flat{origin ? *origin : chooseOrigin(scene)};
    flat.groups = lightGroupsOf(scene);
    flat.tables.constants = groupLayoutOf(scene);
    flat.indices.reserve(triangleCount);
    flat.tables.triangles.reserve(triangleCount);
    Flattener flattener(flat, textures);
    for (const GatheredInstance* caster : opaque) flattener.add(*caster);
    flat.opaqueTriangles = uint32_t(flat.indices.size());
    for (const GatheredInstance* caster : nonOpaque) flattener.add(*caster);
    flat.tables.constants.tracedTriangles = uint32_t(flat.indices.size());
    for (const GatheredInstance* caster : emissionOnly) flattener.add(*caster);
    flat.vertices.emplace_back(0);

    flat.lightSources = gatherLights(scene);
    PackedLights lights = packLights(scene, flat.lightSources, flat.origin);
    flat.fires = FireClasses(scene.fires, flat.origin, flat.tables.constants.fireGroup, lights);
    installLights(lights, flat.tables);
    packSky(scene.sky, flat.tables);

    flat.metre = nominalMetre(scene);
    for (const Light& light : scene.lights) {
        // An area light may lie in a wall.
        const vec3 ahead = light.direction * (light.hasArea() ? 0.01f * flat.metre : 0);
        if (light.type != LightType::Sun)
            flat.beacons.emplace_back(vec3(light.position - flat.origin) + ahead, light.radius);
    }
    for (const Fire& fire : scene.fires)
        flat.beacons.emplace_back(fire.light().position - flat.origin, fire.light().radius);
    for (const dvec3 viewpoint : scene.viewpoints) flat.beacons.emplace_back(viewpoint - flat.origin, 0);
    return flat;
}

}  // namespace kiln
