#include "kiln/trace/instancing.hpp"

#include <map>

namespace kiln {
namespace {

// An instance takes about as much memory as two triangles.
constexpr size_t kFewestTriangles = 4;

// Emitters and volumes have records that depend on where they are, and on how large.
bool mayBeShared(const Caster& caster) {
    const Material* material = caster.material.get();
    return caster.casts && caster.mesh->triangleCount() >= kFewestTriangles &&
           (!material || (largest(material->emissionNits) <= 0 && material->thickness <= 0));
}

// Ray offsets follow the size of a triangle's own coordinates. They cover the rounding of a transform only if that is
// well conditioned, and if the whole instance is small beside its distance from the origin.
bool keepsPrecision(const Caster& caster, const Bounds<vec3>& bounds, dvec3 origin) {
    constexpr double kMaxCondition = 12, kMinDistanceInRadii = 3, kMaxScale = 1e9;
    const auto normOf = [](const dmat3& m) {
        return glm::length(dvec3(glm::length(m[0]), glm::length(m[1]), glm::length(m[2])));
    };
    const dmat3 linear(caster.worldFromMesh);
    const double norm = normOf(linear), inverseNorm = normOf(glm::inverse(linear));
    const dvec3 centre = dvec3(caster.worldFromMesh * dvec4(bounds.centre(), 1)) - origin;
    const dvec3 reach =
        dmat3(glm::abs(linear[0]), glm::abs(linear[1]), glm::abs(linear[2])) * dvec3(bounds.size() / 2.0f);
    return norm * inverseNorm < kMaxCondition && std::max(norm, inverseNorm) < kMaxScale &&
           largest(glm::abs(centre)) > kMinDistanceInRadii * largest(reach);
}

struct Copies {
    Bounds<vec3> bounds;
    std::vector<uint32_t> casters;
    uint64_t savedTriangles = 0;
};

}  // namespace

Bounds<vec3> boundsOfTriangles(const Mesh& mesh) {
    Bounds<vec3> bounds;
    for (const uint32_t index : mesh.indices) bounds.add(mesh.positions[index]);
    return bounds;
}

Instancing chooseInstancing(std::span<const Caster* const> casters, dvec3 origin, uint64_t mostFlattened) {
    Instancing chosen{std::vector(casters.size(), kNone)};
    for (const Caster* caster : casters) chosen.storedTriangles += caster->mesh->triangleCount();
    if (chosen.storedTriangles <= mostFlattened) return chosen;

    std::vector<Copies> groups;
    std::map<std::pair<const Mesh*, const Material*>, size_t> known;
    for (uint32_t c = 0; c < casters.size(); ++c) {
        const Caster& caster = *casters[c];
        if (!mayBeShared(caster)) continue;
        const auto [entry, added] = known.try_emplace({caster.mesh.get(), caster.material.get()}, groups.size());
        Copies& copies = added ? groups.emplace_back(Copies{boundsOfTriangles(*caster.mesh)}) : groups[entry->second];
        if (!keepsPrecision(caster, copies.bounds, origin)) continue;
        if (!copies.casters.empty()) copies.savedTriangles += caster.mesh->triangleCount();
        copies.casters.push_back(c);
    }
    std::ranges::stable_sort(groups, std::greater(), &Copies::savedTriangles);
    for (const Copies& copies : groups) {
        if (chosen.storedTriangles <= mostFlattened || copies.savedTriangles == 0) break;
        for (const uint32_t c : copies.casters) chosen.prototypeOf[c] = copies.casters[0];
        chosen.storedTriangles -= copies.savedTriangles;
        chosen.instances += copies.casters.size();
    }
    return chosen;
}

}  // namespace kiln
