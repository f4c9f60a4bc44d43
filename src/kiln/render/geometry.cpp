#include "kiln/render/geometry.hpp"

#include "kiln/core/hash.hpp"
#include "kiln/render/records.h"

namespace kiln {
namespace {

using namespace kernel;

template <class T>
T valueAt(const std::vector<T>& attribute, size_t vertex, T fallback = T(0)) {
    return attribute.empty() ? fallback : attribute[vertex];
}

// Weights that do not add up to 1 would pull the vertex towards the origin.
vec4 normalisedWeights(vec4 weights) {
    const float sum = glm::dot(weights, vec4(1));
    return sum > 0 ? weights / sum : vec4(1, 0, 0, 0);
}

Vertex vertexOf(const Mesh& mesh, size_t v) {
    const vec4 colour = valueAt(mesh.colours, v, vec4(1)), tangent = valueAt(mesh.tangents, v);
    const auto uv = [&](uint32_t set) { return mesh.hasUvSet(set) ? mesh.uvSets[set][v] : vec2(0); };
    return {mesh.positions[v],
            valueAt(mesh.normals, v),
            {uv(0), uv(1)},
            {glm::packUnorm2x16({colour.r, colour.g}), glm::packUnorm2x16({colour.b, colour.a})},
            {glm::packSnorm2x16({tangent.x, tangent.y}), glm::packSnorm2x16({tangent.z, tangent.w})}};
}

}  // namespace

const GpuMesh& Geometry::get(const std::shared_ptr<const Mesh>& mesh) {
    const auto known = cache_.find(mesh);
    return known != cache_.end() ? known->second : cache_.emplace(mesh, upload(*mesh)).first->second;
}

void Geometry::clear() {
    cache_.clear();
    for (gpu::Arena* arena : {&vertices, &indices, &deforms}) arena->clear();
}

GpuMesh Geometry::upload(const Mesh& mesh) {
    validate(mesh).value();
    std::vector<Vertex> packed(mesh.positions.size());
    for (size_t v = 0; v < packed.size(); ++v) packed[v] = vertexOf(mesh, v);
    GpuMesh result{.firstVertex = vertices.append(packed),
                   .firstIndex = indices.append(mesh.indices),
                   .contentHash = hashBytes(bytesOf(mesh.indices), hashBytes(bytesOf(packed)))};
    for (const uint32_t index : mesh.indices) result.bounds.add(mesh.positions[index]);

    std::vector<vec4> vectors;
    for (size_t v = 0; v < mesh.joints.size(); ++v)
        vectors.insert(vectors.end(), {glm::max(mesh.joints[v], 0.0f), normalisedWeights(mesh.weights[v])});
    result.firstSkin = deforms.append(vectors);
    vectors.clear();
    for (const MorphTarget& target : mesh.morphTargets) {
        float& reach = result.maxTargetOffsets.emplace_back(0);
        for (size_t v = 0; v < packed.size(); ++v) {
            vectors.insert(vectors.end(), {vec4(valueAt(target.positions, v), 0), vec4(valueAt(target.normals, v), 0)});
            reach = std::max(reach, glm::length(valueAt(target.positions, v)));
        }
    }
    result.firstTarget = deforms.append(vectors);
    return result;
}

}  // namespace kiln
