#include "kiln/trace/trace_scene.hpp"

#include "kiln/core/bulk.hpp"
#include "kiln/trace/light_packing.hpp"
#include "kiln/trace/material_packer.hpp"

namespace kiln {
namespace {

class Flattener {
public:
    Flattener(TraceScene& flat, TextureCache& textures)
        : flat_(flat), textures_(textures), materials_(flat.tables, textures, flat.groups) {}

    void flatten(const GatheredInstance& caster) {
        const TriangleRun run = add(caster, Placement(caster.worldFromMesh, flat_.origin));
        flat_.placed.push_back({run, caster.id});
        if (largest(caster.attributes.emissionNits) > 0) addEmitters(caster, run.first);
    }

    // `copies` all have the same mesh and material.
    void instance(std::span<const GatheredInstance* const> copies) {
        const vec3 centre = boundsOfTriangles(*copies[0]->mesh).centre();
        const size_t firstVertex = flat_.vertices.size(), first = flat_.copies.size();
        const TriangleRun run = add(*copies[0], Placement(dmat4(1), centre));
        const std::vector<vec3> used = verticesOf(run, firstVertex);
        flat_.copies.resize(first + copies.size(), {uint32_t(flat_.prototypes.size())});
        flat_.tables.instances.resize(flat_.copies.size());
        flat_.prototypes.push_back(run);
        for (size_t c = 0; c < copies.size(); ++c) flat_.placed.push_back({run, copies[c]->id, uint32_t(first + c)});
        parallelFor(copies.size(), 1 + 16384 / used.size(), [&](size_t c) {
            const dmat3 linear(copies[c]->worldFromMesh);
            const mat3 rows = glm::transpose(glm::inverse(linear));
            const vec3 placed = Placement(copies[c]->worldFromMesh, flat_.origin).position(centre);
            PrototypeCopy& copy = flat_.copies[first + c];
            copy.sceneFromPrototype = linear;
            for (const vec3 vertex : used) copy.box.add(copy.sceneFromPrototype * vertex + placed);
            const float rayOffset = rayOffsetOf({copy.box.low, copy.box.high, placed});
            copy.box = {copy.box.low - rayOffset, copy.box.high + rayOffset};
            flat_.tables.instances[first + c] = {{rows[0], rows[1], rows[2]}, placed, rayOffset, run.first};
        });
    }

private:
    std::vector<vec3> verticesOf(TriangleRun run, size_t firstVertex) const {
        std::vector<bool> seen(flat_.vertices.size() - firstVertex);
        std::vector<vec3> used;
        for (uint32_t corner = 0; corner < 3 * run.count; ++corner) {
            const uint32_t index = flat_.indices[run.first + corner / 3][int(corner % 3)];
            if (!seen[index - firstVertex]) used.push_back(flat_.vertices[index]);
            seen[index - firstVertex] = true;
        }
        return used;
    }

    TriangleRun add(const GatheredInstance& caster, const Placement& placement) {
        const Mesh& mesh = *caster.mesh;
        const auto firstVertex = uint32_t(flat_.vertices.size()), first = uint32_t(flat_.indices.size());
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
        return {first, uint32_t(mesh.triangleCount())};
    }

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

// The scene's centre, snapped to a grid about as coarse as the scene is large, so that a small edit does not move it.
dvec3 chooseOrigin(const Scene& scene) {
    const Bounds<dvec3> bounds = bakedBounds(scene);
    if (bounds.empty()) return dvec3(0);
    const double step = std::exp2(std::floor(std::log2(std::max(double(largest(bounds.size())), 1e-9))));
    return glm::round(bounds.centre() / step) * step;
}

const PlacedMesh* TraceScene::find(InstanceId id) const {
    const auto found = std::ranges::lower_bound(placed, id, {}, &PlacedMesh::id);
    return found != placed.end() && found->id == id ? &*found : nullptr;
}

kernel::SceneConstants groupLayoutOf(const Scene& scene) {
    const std::vector<std::string> groups = lightGroupsOf(scene);
    const bool mixed = std::ranges::count(scene.lights, LightMode::Mixed, &Light::mode) > 0;
    return {.groupCount = uint32_t(groups.size()),
            .sumCount = uint32_t(groups.size()) * (mixed ? 2 : 1),
            .fireGroup = hasBakedFire(scene) ? groupNumber(groups, kFireGroup) : 0};
}

TraceScene packScene(const Scene& scene, std::span<const GatheredInstance> instances, TextureCache& textures,
                     dvec3 origin, uint64_t mostFlattened) {
    std::vector<const Caster*> casters;
    for (const GatheredInstance& instance : instances) casters.push_back(&instance);
    const Instancing instancing = chooseInstancing(casters, origin, mostFlattened);

    struct Run {
        std::vector<const GatheredInstance*> flattened;
        std::map<uint32_t, std::vector<const GatheredInstance*>> copies;  // By prototype.
    };
    std::array<Run, 3> runs;
    for (size_t i = 0; i < instances.size(); ++i) {
        Run& run = runs[!instances[i].casts ? 2 : isOpaque(*instances[i].material) ? 0 : 1];
        const uint32_t prototype = instancing.prototypeOf[i];
        (prototype == kNone ? run.flattened : run.copies[prototype]).push_back(&instances[i]);
    }

    TraceScene flat{.origin = origin, .copies = {PrototypeCopy()}, .groups = lightGroupsOf(scene)};
    flat.tables.constants = groupLayoutOf(scene);
    flat.tables.instances.resize(1);
    flat.indices.reserve(instancing.storedTriangles);
    reserveInHugePages(flat.tables.triangles, instancing.storedTriangles);
    Flattener flattener(flat, textures);
    for (size_t r = 0; r < flat.flattened.size(); ++r) {
        const auto first = uint32_t(flat.indices.size());
        for (const GatheredInstance* caster : runs[r].flattened) flattener.flatten(*caster);
        flat.flattened[r] = {first, uint32_t(flat.indices.size()) - first};
        for (const auto& [prototype, copies] : runs[r].copies) flattener.instance(copies);
    }
    flat.opaqueTriangles = flat.flattened[1].first;
    flat.tables.constants.tracedTriangles = uint32_t(flat.indices.size());
    for (const GatheredInstance* caster : runs.back().flattened) flattener.flatten(*caster);
    std::ranges::sort(flat.placed, {}, &PlacedMesh::id);
    flat.vertices.emplace_back(0);
    reserveInHugePages(flat.tables.colourTexels, flat.tables.colourTexels.size());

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
