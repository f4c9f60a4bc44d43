#include "kiln/scene/scene.hpp"

#include <map>
#include <set>

#include "kiln/kernel/groups.h"
#include "kiln/scene/transform.hpp"

namespace kiln {
namespace {

// Beyond this, squared distances and areas leave the range of a float.
constexpr double kMaxMetres = 1e9;
constexpr float kMaxIntensity = 1e12f;

bool isPlausibleLight(vec3 value) { return isFinite(value) && largest(value) <= kMaxIntensity && largest(-value) <= 0; }

using MeshBounds = std::map<const Mesh*, Bounds<vec3>>;

Bounds<dvec3> worldBounds(const Instance& instance, MeshBounds& cache) {
    const auto [entry, added] = cache.try_emplace(instance.mesh.get());
    if (added) {
        for (const uint32_t index : instance.mesh->indices) entry->second.add(instance.mesh->positions[index]);
    }
    return transformed(Bounds<dvec3>{entry->second.low, entry->second.high}, instance.worldFromMesh);
}

void checkInstance(const Instance& instance, MeshBounds& meshBounds) {
    const dmat4& m = instance.worldFromMesh;
    if (!isFinite(m[0] + m[1] + m[2] + m[3])) refuse("'{}': its transform is not finite", instance.name);
    const Bounds<dvec3> bounds = worldBounds(instance, meshBounds);
    if (!bounds.empty() && largest(glm::max(-bounds.low, bounds.high)) > kMaxMetres) {
        refuse("'{}' lies more than {:g} m from the origin, which is the limit", instance.name, kMaxMetres);
    }
    if (!(instance.densityScale > 0) || std::isinf(instance.densityScale)) {
        refuse("'{}': its texel density must be a positive number", instance.name);
    }
    if (instance.material && !isPlausibleLight(instance.material->emissionNits)) {
        refuse("material '{}': emission must be between 0 and {:g}", instance.material->name, kMaxIntensity);
    }
}

void checkLight(const Light& light) {
    if (!(glm::length(light.position) <= kMaxMetres) || !isFinite(light.direction)) {
        refuse("light '{}': its transform is not finite, or too far from the origin", light.name);
    }
    if (!isPlausibleLight(light.intensity)) {
        refuse("light '{}': intensity must be between 0 and {:g}", light.name, kMaxIntensity);
    }
    if (!(light.radius >= 0) || !(light.rangeMetres > 0)) {
        refuse("light '{}': its radius must not be negative, and its range must be positive", light.name);
    }
    if (light.hasArea() && !(std::min(light.sizeMetres.x, light.sizeMetres.y) > 0 &&
                             std::max(light.sizeMetres.x, light.sizeMetres.y) <= kMaxMetres)) {
        refuse("light '{}': its size must be above 0, and at most {:g} m", light.name, kMaxMetres);
    }
}

void checkFires(const std::vector<Fire>& fires) {
    std::set<uint32_t> ids;
    for (const Fire& fire : fires) {
        if (!ids.insert(fire.id).second) refuse("fire '{}' has the same id as another", fire.name);
        Light light = fire.light();
        light.name = fire.name;
        checkLight(light);
    }
}

}  // namespace

Status validate(const Scene& scene) {
    return attempt([&] {
        std::set<const Mesh*> meshes;
        std::set<InstanceId> ids;
        MeshBounds meshBounds;
        for (const Instance& instance : scene.instances) {
            if (!instance.mesh) refuse("'{}' has no mesh", instance.name);
            if (meshes.insert(instance.mesh.get()).second) validate(*instance.mesh).value();
            if (!ids.insert(instance.id).second) refuse("'{}' has the same id as another instance", instance.name);
            checkInstance(instance, meshBounds);
        }
        if (const uint64_t count = placedTriangles(scene); count > kMaxPlacedTriangles) {
            refuse("the scene places {} triangles, and the limit is {}", count, kMaxPlacedTriangles);
        }
        for (const Light& light : scene.lights) checkLight(light);
        checkFires(scene.fires);
        for (const auto& [position, size, axes] : scene.reflectionMarkers) {
            if (!(glm::length(position) <= kMaxMetres) || (size && !(isFinite(*size) && largest(-*size) < 0)))
                refuse("a reflection probe's position is not finite, or its box has no size");
        }
        if (const size_t count = lightGroupsOf(scene).size() - 1; count >= kernel::kMaxGroups)
            refuse("the scene has {} light groups, and the limit is {}", count, kernel::kMaxGroups - 1);
        if (!isPlausibleLight(scene.sky.radianceNits)) refuse("the sky must be between 0 and {:g}", kMaxIntensity);
    });
}

void enumerateCasters(const Scene& scene, CasterSink& sink) {
    for (const Instance& instance : scene.instances) sink.rigid(instance);
}

Bounds<dvec3> boundsOf(const Scene& scene, const std::function<bool(const Instance&)>& counts) {
    Bounds<dvec3> bounds;
    MeshBounds meshBounds;
    for (const Instance& instance : scene.instances) {
        if (counts(instance)) bounds.add(worldBounds(instance, meshBounds));
    }
    return bounds;
}

Bounds<dvec3> bakedBounds(const Scene& scene) {
    Bounds<dvec3> bounds = boundsOf(scene, std::mem_fn(&Instance::getsLightmap));
    if (bounds.empty()) bounds = boundsOf(scene, std::mem_fn(&Instance::still));
    return bounds.empty() ? boundsOf(scene, [](const Instance&) { return true; }) : bounds;
}

float nominalMetre(const Scene& scene) {
    constexpr float kSmallestLevel = 1.5f, kUsualWidth = 10, kTallestLevel = 150, kUsualHeight = 8, kFlatLand = 20;
    const vec3 size = glm::max(bakedBounds(scene).size(), 0.0);
    if (largest(size) > 0 && largest(size) < kSmallestLevel) return largest(size) / kUsualWidth;
    return size.y > kTallestLevel && largest(size) < kFlatLand * size.y ? size.y / kUsualHeight : 1;
}

uint64_t placedTriangles(const Scene& scene) {
    uint64_t count = 0;
    for (const Instance& instance : scene.instances) count += instance.mesh->triangleCount();
    return count;
}

bool hasReceivers(const Scene& scene) {
    return std::any_of(scene.instances.begin(), scene.instances.end(), std::mem_fn(&Instance::getsLightmap));
}

bool hasLight(const Scene& scene) {
    return !scene.lights.empty() || !scene.fires.empty() || largest(scene.sky.radianceNits) > 0 ||
           std::any_of(scene.instances.begin(), scene.instances.end(), std::mem_fn(&Instance::glows));
}

bool hasBakedFire(const Scene& scene) { return std::ranges::any_of(scene.fires, &Fire::baked); }

std::vector<std::string> lightGroupsOf(const Scene& scene) {
    std::set<std::string> names{""};
    for (const Light& light : scene.lights) {
        if (light.mode != LightMode::Live) names.insert(light.group);
    }
    for (const Instance& instance : scene.instances) {
        if (instance.still && instance.glows()) names.insert(instance.material->group);
    }
    if (hasBakedFire(scene)) names.emplace(kFireGroup);
    return {names.begin(), names.end()};
}

}  // namespace kiln
