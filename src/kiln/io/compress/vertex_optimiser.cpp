#include "kiln/io/compress/geometry_compression.hpp"

#include <meshoptimizer.h>

#include "kiln/core/disjoint_sets.hpp"
#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/gltf/grids.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"
#include "kiln/io/scene/material_reader.hpp"
#include "kiln/io/scene/node_tree.hpp"

namespace kiln {
namespace {

// Primitives that are linked by the accessors which they share, and so must all number their vertices alike.
struct VertexGroup {
    std::vector<Json*> primitives;
    bool mayReorder = true;
    bool isBlended = false;  // The order of its triangles shows.
    double scale = 0;        // The most metres that a unit of its meshes becomes. 0 if none is placed.
};

// The places in a primitive that name an accessor of vertices. A morph target's have no name.
std::vector<std::pair<std::string, Json*>> vertexAccessorsOf(Json& primitive) {
    std::vector<std::pair<std::string, Json*>> found;
    for (const auto& attribute : primitive["attributes"].items())
        found.emplace_back(attribute.key(), &attribute.value());
    for (Json& target : itemsOf(primitive, "targets")) {
        for (Json& index : target) found.emplace_back("", &index);
    }
    return found;
}

std::vector<double> scalesOfMeshes(const GltfDocument& document) {
    const Field root = document.root();
    std::vector<double> scales(root["meshes"].size());
    for (const PlacedNode& placed : placeNodes(document)) {
        const Field node = root["nodes"].at(placed.index);
        if (!node["mesh"]) continue;
        const dmat3 m = placed.worldFromNode;
        const double scale = largest(dvec3(glm::length(m[0]), glm::length(m[1]), glm::length(m[2])));
        double& most = scales[node["mesh"].indexInto(root["meshes"])];
        for (const GpuInstance& copy : readGpuInstances(document, node))
            most = std::max(most, scale * largest(glm::abs(copy.scale)));
    }
    return scales;
}

std::map<uint32_t, VertexGroup> findVertexGroups(GltfDocument& document) {
    const Field root = document.root();
    const std::vector<double> scales = scalesOfMeshes(document);
    const std::span<Json> meshes = itemsOf(document.json, "meshes");
    DisjointSets linked(root["accessors"].size());
    const auto firstOf = [&](Json& primitive) {
        const auto all = vertexAccessorsOf(primitive);
        return all.empty() ? kNone : Field(*all[0].second).indexInto(root["accessors"]);
    };
    for (Json& mesh : meshes) {
        for (Json& primitive : itemsOf(mesh, "primitives")) {
            const uint32_t first = firstOf(primitive);
            for (const auto& [name, index] : vertexAccessorsOf(primitive))
                linked.join(first, Field(*index).indexInto(root["accessors"]));
        }
    }
    std::map<uint32_t, VertexGroup> groups;
    for (size_t m = 0; m < meshes.size(); ++m) {
        for (Json& primitive : itemsOf(meshes[m], "primitives")) {
            if (firstOf(primitive) == kNone) continue;
            VertexGroup& group = groups[linked.find(firstOf(primitive))];
            group.primitives.push_back(&primitive);
            group.mayReorder &= mayReorder(Field(meshes[m]), Field(primitive));
            group.scale = std::max(group.scale, scales[m]);
            for (const uint32_t material : materialsOf(root, Field(primitive)))
                group.isBlended |= root["materials"].at(material)["alphaMode"].text("") == "BLEND";
        }
    }
    return groups;
}

// Returns the old number of each new vertex, or nothing if the group is not sound.
std::vector<uint32_t> reorderIndices(GltfDocument& document, const VertexGroup& group) {
    const size_t count = document.accessor(Field(*vertexAccessorsOf(*group.primitives[0])[0].second))["count"].whole();
    std::map<uint64_t, std::vector<uint32_t>> lists;
    for (Json* primitive : group.primitives) {
        for (const auto& [name, index] : vertexAccessorsOf(*primitive)) {
            if (document.accessor(Field(*index))["count"].whole() != count) return {};
        }
        const Field given = Field(*primitive)["indices"];
        if (lists.contains(given.whole())) continue;
        const std::vector<uint32_t>& indices = lists[given.whole()] = Accessor(document, given).indices();
        if (indices.empty() || indices.size() % 3 != 0 || std::ranges::max(indices) >= count) return {};
    }
    std::vector<uint32_t> vertices, places(count, kNone);
    std::map<uint64_t, uint32_t> accessors;
    for (auto& [accessor, indices] : lists) {
        if (!group.isBlended) meshopt_optimizeVertexCache(indices.data(), indices.data(), indices.size(), count);
        for (uint32_t& index : indices) {
            if (places[index] == kNone) {
                places[index] = uint32_t(vertices.size());
                vertices.push_back(index);
            }
            index = places[index];
        }
        accessors[accessor] = addIndexAccessor(document, indices);
    }
    for (Json* primitive : group.primitives)
        (*primitive)["indices"] = accessors.at(Field(*primitive)["indices"].whole());
    return vertices;
}

// The most that the floats of an attribute may be apart once rounded, or 0 to keep them. Second UV sets are kept, since
// they may be a lightmap's.
double stepFor(std::string_view name, std::span<const float> values, size_t width, double toleranceUnits) {
    constexpr double kStepsAcross = 1 << 12, kTextureStep = 1.0 / (1 << 14), kColourStep = 1.0 / (1 << 12);
    Bounds<vec3> box;
    for (size_t i = 0; i + width <= values.size() && width >= 2; i += width)
        box.add(vec3(values[i], values[i + 1], width > 2 ? values[i + 2] : 0));
    const double coarsest = box.empty() ? 0 : largest(box.size()) / kStepsAcross;
    if (name == "POSITION") return std::min(coarsest, 2 * toleranceUnits);
    if (name == "TEXCOORD_0") return std::min(coarsest, kTextureStep);
    return name.starts_with("COLOR_") ? kColourStep : 0;
}

uint32_t rewriteAttribute(GltfDocument& document, std::string_view name, const Field& index,
                          std::span<const uint32_t> vertices, std::optional<double> toleranceUnits) {
    constexpr int kDirectionBits = 10;
    const Accessor source(document, index);
    Json accessor = document.accessor(index).json();
    Bytes bytes = source.pick(vertices);
    if (source.type().component == ComponentType::Float) {
        std::vector<float> values(bytes.size() / sizeof(float));
        std::memcpy(values.data(), bytes.data(), bytes.size());
        const bool finite = std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
        const Field texels = Field(accessor)[kTexelGrid];
        const double most = texels                     ? 1.0 / stepsForTexels(texels, true)
                            : finite && toleranceUnits ? stepFor(name, values, source.type().width, *toleranceUnits)
                                                       : 0;
        if (most > 0 && std::isfinite(most)) {
            const double step = std::ldexp(1.0, std::ilogb(most));
            for (float& value : values) value = float(std::round(value / step) * step) + 0.0f;
            bytes = copyBytes(values);
        }
        const bool isDirection = source.type().width == (name == "NORMAL" ? 3 : name == "TANGENT" ? 4 : 0);
        if (finite && toleranceUnits && isDirection) accessor[kOctahedralGrid] = kDirectionBits;
    }
    return addAccessor(document, std::move(accessor), std::move(bytes), ViewTarget::Vertices);
}

}  // namespace

void optimiseVertices(GltfDocument& document, std::optional<float> toleranceMetres) {
    for (const auto& [first, group] : findVertexGroups(document)) {
        const std::vector<uint32_t> vertices =
            group.mayReorder ? reorderIndices(document, group) : std::vector<uint32_t>();
        if (vertices.empty()) continue;
        std::optional<double> toleranceUnits;
        if (toleranceMetres) toleranceUnits = *toleranceMetres / (group.scale > 0 ? group.scale : 1);
        std::map<uint64_t, uint32_t> rewritten;
        for (Json* primitive : group.primitives) {
            for (const auto& [name, index] : vertexAccessorsOf(*primitive)) {
                const auto [entry, added] = rewritten.try_emplace(Field(*index).whole());
                if (added) entry->second = rewriteAttribute(document, name, Field(*index), vertices, toleranceUnits);
                *index = entry->second;
            }
        }
    }
}

}  // namespace kiln
