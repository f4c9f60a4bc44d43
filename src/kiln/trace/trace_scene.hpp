#pragma once

#include "kiln/fire/fire_classes.hpp"
#include "kiln/scene/packed_lights.hpp"
#include "kiln/scene/texture_cache.hpp"
#include "kiln/trace/instancing.hpp"

namespace kiln {

struct TriangleRun {
    uint32_t first = 0, count = 0;

    uint32_t end() const { return first + count; }
};

/// The triangles of one of the scene's instances.
struct PlacedMesh : TriangleRun {
    InstanceId id;
    uint32_t instance = 0;  ///< Among tables.instances. 0 if it is flattened.
};

/// What the host knows of one of tables.instances.
struct PrototypeCopy {
    uint32_t prototype = kNone;
    mat3 sceneFromPrototype = mat3(1);  ///< Before its centre is added.
    Bounds<vec3> box;                   ///< Padded for rounding.

    /// What it multiplies areas by, exactly if its scale is uniform.
    double areaScale() const { return std::pow(std::cbrt(glm::determinant(dmat3(sceneFromPrototype))), 2); }
};

/// A scene flattened for tracing, but for the prototypes that instancing.hpp chooses. Its triangles come in three runs:
/// opaque ones, then cutouts and translucent ones, then emitters that cast no shadow. In the first two, the prototypes'
/// come last. It keeps no reference to the meshes that it was made from.
struct TraceScene {
    dvec3 origin = dvec3(0);  ///< The world position that everything here is measured from.
    kernel::Tables tables;
    std::vector<vec3> vertices;       ///< With one more at the end, since Embree reads 16 bytes at a time.
    std::vector<glm::uvec3> indices;  ///< For each of tables.triangles.
    uint32_t opaqueTriangles = 0;
    std::array<TriangleRun, 2> flattened;  ///< Those that rays meet: the opaque ones, and the rest.
    std::vector<TriangleRun> prototypes;
    std::vector<PrototypeCopy> copies;   ///< For each of tables.instances.
    std::vector<PlacedMesh> placed;      ///< By id.
    std::vector<uint32_t> lightSources;  ///< For each of tables.lights, its index in the scene. Fires come after these.
    std::vector<std::string> groups;
    FireClasses fires;
    std::vector<vec4> beacons;  ///< Balls known to be in open space, as centre and radius: lamps, fires and cameras.
    float metre = 1;            ///< See nominalMetre.

    uint32_t tracedTriangles() const { return tables.constants.tracedTriangles; }
    bool hasInstances() const { return !prototypes.empty(); }

    bool isDoubleSided(uint32_t triangle) const {
        return (tables.materials[tables.triangles[triangle].material].flags & kernel::kMaterialDoubleSided) != 0;
    }

    /// Null if it takes no part in the bake.
    const PlacedMesh* find(InstanceId id) const;

    /// From an instance's prototype to the scene.
    glm::mat4x3 transformOf(uint32_t instance) const {
        const mat3& linear = copies[instance].sceneFromPrototype;
        return {linear[0], linear[1], linear[2], tables.instances[instance].centre};
    }

    /// As they are stored.
    Triangle3 corners(uint32_t triangle) const {
        const glm::uvec3 index = indices[triangle];
        return {vertices[index.x], vertices[index.y], vertices[index.z]};
    }

    /// In the scene's space.
    Triangle3 corners(uint32_t triangle, uint32_t instance) const {
        Triangle3 result = corners(triangle);
        for (size_t k = 0; instance != 0 && k < 3; ++k)
            result[k] = copies[instance].sceneFromPrototype * result[k] + tables.instances[instance].centre;
        return result;
    }
};

/// The scene's constants, with only the fields that kernel/groups.h reads filled in.
kernel::SceneConstants groupLayoutOf(const Scene& scene);

/// Near the scene's centre, and the same after a small edit.
dvec3 chooseOrigin(const Scene& scene);

/// Packs `instances` with the scene's lights, fires and sky.
TraceScene packScene(const Scene& scene, std::span<const GatheredInstance> instances, TextureCache& textures,
                     dvec3 origin, uint64_t mostFlattened);

}  // namespace kiln
