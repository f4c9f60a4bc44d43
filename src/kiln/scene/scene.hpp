#pragma once

#include <string>
#include <vector>

#include "kiln/scene/caster_sink.hpp"
#include "kiln/scene/fire.hpp"

namespace kiln {

inline constexpr uint64_t kMaxPlacedTriangles = 200'000'000;

/// An object's id, and the number of one of its GPU instances, or kNone.
using CopyId = std::pair<uint32_t, uint32_t>;

/// A mesh placed in the world. Meshes and materials are immutable and shared.
struct Instance : Caster {
    std::string name;

    bool receives = true;
    float densityScale = 1;  ///< Multiplies its texels a metre.
    bool divisible = true;   ///< Whether a bake may add triangles to it. See Subdivision.

    /// Its number among the GPU instances of its object, which share their lightmap UVs. kNone if there is only one.
    uint32_t copy = kNone;

    CopyId copyId() const { return {id.object, copy}; }
    bool glows() const { return material && largest(material->emissionNits) > 0; }
    bool getsLightmap() const { return receives && still && mesh->triangleCount() > 0; }
};

/// A reflection probe that is placed by hand.
struct ReflectionMarker {
    dvec3 position = dvec3(0);
    std::optional<vec3> sizeMetres;  ///< Of a box that is centred on it. Without one, a box is fitted.
    mat3 axes = mat3(1);             ///< Of that box: a rotation.
};

/// In glTF's units: metres, +Y up.
struct Scene {
    std::vector<Instance> instances;
    std::vector<Light> lights;
    Sky sky;
    std::vector<Fire> fires;
    std::vector<dvec3> viewpoints;         ///< Where its cameras stand, which is taken to be in open space.
    std::vector<std::string> assumptions;  ///< What was decided about it for want of tags. A bake reports them.
    std::vector<ReflectionMarker> reflectionMarkers;
};

/// Checks each mesh, that ids are unique, that transforms, lights and fires are finite, and the limits on
/// triangles and light groups.
Status validate(const Scene& scene);

/// Gives each instance to `sink`, in order.
void enumerateCasters(const Scene& scene, CasterSink& sink);

/// The world-space bounding box of the instances for which `counts` is true.
Bounds<dvec3> boundsOf(const Scene& scene, const std::function<bool(const Instance&)>& counts);

/// The bounding box of the lightmapped instances or, failing that, of the static ones, or of all.
Bounds<dvec3> bakedBounds(const Scene& scene);

/// The length that is taken for a metre wherever a default depends on the size of things. It is 1, unless the scene is
/// too small or too tall for a level, and so must be a miniature or in another unit.
float nominalMetre(const Scene& scene);

uint64_t placedTriangles(const Scene& scene);

/// Whether any instance gets a lightmap.
bool hasReceivers(const Scene& scene);

/// Whether there is any light, fire, emitter or sky, baked or not.
bool hasLight(const Scene& scene);

bool hasBakedFire(const Scene& scene);

/// The light groups of a bake: first "", for all light that has no group, and then the rest by name.
std::vector<std::string> lightGroupsOf(const Scene& scene);

}  // namespace kiln
