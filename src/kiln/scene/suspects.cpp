#include "kiln/scene/suspects.hpp"

#include <map>
#include <set>

namespace kiln {
namespace {

// The area that is wound against its normals, and the whole area.
dvec2 flippedArea(const Mesh& mesh) {
    dvec2 areas(0);
    for (size_t t = 0; t < mesh.triangleCount() && !mesh.normals.empty(); ++t) {
        const dvec3 area = areaVector(mesh.corners(mesh.positions, t));
        const vec3 normal = interpolate(mesh.corners(mesh.normals, t), vec3(1.0f / 3));
        areas += glm::length(area) * dvec2(glm::dot(area, dvec3(normal)) < 0, 1);
    }
    return areas;
}

void checkUvs(const Instance& instance, Progress& progress) {
    const Mesh& mesh = *instance.mesh;
    const TextureUse* colour = instance.material ? &instance.material->baseColourTexture : nullptr;
    if (colour && colour->texture && !mesh.hasUvSet(colour->uvSet)) {
        progress.warn(fmt::format("mesh '{}' has no TEXCOORD_{} for its texture, so the texture's mean is used",
                                  mesh.name, colour->uvSet));
    }
}

// Warns of a scene that seems to be in centimetres: large on every axis, with few short edges.
void checkScale(const Scene& scene, Progress& progress) {
    constexpr float kMinSideMetres = 100, kFineEdgeMetres = 0.5f;
    constexpr size_t kEdgesPerInstance = 64;
    const vec3 size = boundsOf(scene, std::mem_fn(&Instance::getsLightmap)).size();
    if (!(-largest(-size) > kMinSideMetres)) return;
    std::vector<float> edges;
    std::pair<float, const Instance*> longest{0, nullptr};
    for (const Instance& instance : scene.instances) {
        if (!instance.getsLightmap()) continue;
        const Placement placement(instance.worldFromMesh);
        const size_t count = instance.mesh->triangleCount();
        for (size_t t = 0; t < count; t += 1 + count / kEdgesPerInstance) {
            const Triangle3 corners = placement.triangle(*instance.mesh, t);
            edges.push_back(glm::distance(corners[0], corners[1]));
            if (edges.back() >= longest.first) longest = {edges.back(), &instance};
        }
    }
    const auto fine = std::count_if(edges.begin(), edges.end(), [](float edge) { return edge < kFineEdgeMetres; });
    if (size_t(fine) > edges.size() / 4) return;
    progress.warn(fmt::format(
        "the scene is {:.0f} x {:.0f} x {:.0f} m, and mesh '{}' has an edge of {:.0f} m: if it is in centimetres, "
        "scale it by 0.01, or its lamps will be 10,000 times too dim",
        size.x, size.y, size.z, longest.second->mesh->name, longest.first));
}

}  // namespace

void warnOfSuspects(const Scene& scene, Progress& progress) {
    checkScale(scene, progress);
    std::set<const Mesh*> seen;
    // A node's primitives are judged together, since a bake may have split a few slivers off.
    std::map<uint32_t, std::pair<const Mesh*, dvec2>> flippedByNode;
    for (const Instance& instance : scene.instances) {
        if (!instance.still || !seen.insert(instance.mesh.get()).second) continue;
        checkUvs(instance, progress);
        flippedByNode.try_emplace(instance.id.object, instance.mesh.get(), dvec2(0)).first->second.second +=
            flippedArea(*instance.mesh);
    }
    constexpr double kNoticeableFraction = 0.1;
    for (const auto& [node, found] : flippedByNode) {
        const auto& [mesh, areas] = found;
        if (areas.x > kNoticeableFraction * areas.y)
            progress.warn(fmt::format("mesh '{}' has flipped faces: {:.0f}% of it is wound against its normals",
                                      mesh->name, 100 * areas.x / areas.y));
    }
}

}  // namespace kiln
