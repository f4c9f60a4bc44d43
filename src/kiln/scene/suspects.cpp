#include "kiln/scene/suspects.hpp"

#include <set>

namespace kiln {
namespace {

double shareWoundAgainstNormals(const Mesh& mesh) {
    double against = 0, total = 0;
    for (size_t t = 0; t < mesh.triangleCount() && !mesh.normals.empty(); ++t) {
        const dvec3 area = areaVector(mesh.corners(mesh.positions, t));
        const vec3 normal = interpolate(mesh.corners(mesh.normals, t), vec3(1.0f / 3));
        total += glm::length(area);
        against += glm::dot(area, dvec3(normal)) < 0 ? glm::length(area) : 0;
    }
    return total > 0 ? against / total : 0;
}

void checkMesh(const Instance& instance, Progress& progress) {
    constexpr double kNoticeableShare = 0.1;
    const Mesh& mesh = *instance.mesh;
    if (const double share = shareWoundAgainstNormals(mesh); share > kNoticeableShare) {
        progress.warn(fmt::format("mesh '{}' has flipped faces: {:.0f}% of it is wound against its normals", mesh.name,
                                  100 * share));
    }
    const TextureUse* colour = instance.material ? &instance.material->baseColourTexture : nullptr;
    if (colour && colour->texture && !mesh.hasUvSet(colour->uvSet)) {
        progress.warn(fmt::format("mesh '{}' has no TEXCOORD_{} for its texture, so the texture's mean is used",
                                  mesh.name, colour->uvSet));
    }
}

}  // namespace

void warnOfSuspects(const Scene& scene, Progress& progress) {
    std::set<const Mesh*> seen;
    for (const Instance& instance : scene.instances) {
        if (instance.still && seen.insert(instance.mesh.get()).second) checkMesh(instance, progress);
    }
}

}  // namespace kiln
