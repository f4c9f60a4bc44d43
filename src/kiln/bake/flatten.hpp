#pragma once

#include "kiln/bake/instance_list.hpp"
#include "kiln/baked/settings.hpp"
#include "kiln/trace/trace_scene.hpp"

namespace kiln {

/// Turns a scene into the plain tables that rays are traced through. Throws a Failure if a texture cannot be decoded.
inline std::shared_ptr<TraceScene> flattenScene(const Scene& scene, TextureCache* textures = nullptr,
                                                const std::set<uint32_t>& leftOut = {},
                                                std::optional<dvec3> origin = {},
                                                uint64_t mostFlattened = kMostFlattenedTriangles) {
    TextureCache own;
    TextureCache& cache = textures ? *textures : own;
    Progress silent;
    const InstanceList list = gatherInstances(scene, cache, silent, leftOut);
    return std::make_shared<TraceScene>(
        packScene(scene, list.instances(), cache, origin ? *origin : chooseOrigin(scene), mostFlattened));
}

/// Whether a bake aims at the sky through the portals that findPortals finds.
inline bool usesPortals(const Scene& scene, const BakeSettings& settings) {
    return largest(scene.sky.radianceNits) > 0 && !settings.reference;
}

/// For tools that walk over every placed triangle.
inline std::shared_ptr<TraceScene> flattenWhole(const Scene& scene) {
    return flattenScene(scene, nullptr, {}, {}, UINT64_MAX);
}

}  // namespace kiln
