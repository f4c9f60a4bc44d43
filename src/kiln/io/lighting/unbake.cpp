#include "kiln/io/lighting/lighting.hpp"

#include <set>

#include "kiln/core/hash.hpp"
#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/lighting/animated_clones.hpp"
#include "kiln/io/lighting/geometry_writer.hpp"
#include "kiln/io/lighting/subdivided_primitives.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"
#include "kiln/io/scene/material_reader.hpp"
#include "kiln/io/scene/topology.hpp"

namespace kiln {
namespace {

using Kind = AnimationTarget::Kind;

// Takes KILN_lighting off each object of a kind, and returns it for each: null where there was none.
std::vector<Json> takeMarks(GltfDocument& document, const char* kind) {
    std::vector<Json> marks;
    for (Json& object : itemsOf(document.json, kind)) marks.push_back(takeExtension(object, kKilnLighting));
    return marks;
}

// The index of a clone's source, or `own` if the object is not a clone.
uint32_t sourceOf(const GltfDocument& document, const char* kind, const Json& mark, uint32_t own) {
    return mark.contains("source") ? Field(mark)["source"].indexInto(document.root()[kind]) : own;
}

// A clone that has been given an animation of its own counts as edited.
std::set<uint32_t> animatedObjects(const GltfDocument& document, Kind kind) {
    std::set<uint32_t> animated;
    for (const AnimationTarget& target : animationTargets(document.root())) {
        if (target.kind == kind) animated.insert(target.index);
    }
    return animated;
}

void restoreMaterials(GltfDocument& document) {
    const std::vector<Json> marks = takeMarks(document, "materials");
    const std::span<Json> materials = itemsOf(document.json, "materials");
    for (size_t m = 0; m < marks.size(); ++m) {
        if (!marks[m].is_null()) takeExtension(materials[m], kMozLightmap);
    }
    const std::set<uint32_t> animated = animatedObjects(document, Kind::Material);
    SourceOfClone edited;
    const auto restore = [&](Json& holder, bool mayHaveNone) {
        if (!holder.contains("material")) return;
        const uint32_t used = Field(holder)["material"].indexInto(document.root()["materials"]);
        const uint32_t source = sourceOf(document, "materials", marks[used], used);
        if (materials[source] == materials[used] && !animated.contains(used)) {
            holder["material"] = source;
            if (mayHaveNone && marks[used].contains("standsForDefault") && materials[used] == plainMaterial())
                holder.erase("material");
        } else if (source != used) {
            edited[used] = source;
        }
    };
    for (Json& mesh : itemsOf(document.json, "meshes")) {
        for (Json& primitive : itemsOf(mesh, "primitives")) {
            for (Json* holder : materialHolders(primitive)) restore(*holder, holder == &primitive);
        }
    }
    animateFormerClones(document, Kind::Material, edited);
    const bool othersRemain = std::any_of(materials.begin(), materials.end(),
                                          [](const Json& m) { return bool(Field(m).extension(kMozLightmap)); });
    if (!othersRemain) document.undeclareExtension(kMozLightmap);
}

void removeUvs(Json& primitive, const Field& mark) {
    Json& attributes = primitive["attributes"];
    for (const Field& added : mark["added"].items()) {
        const std::string name = added.text(), displaced = displacedName(name);
        attributes.erase(name);
        if (attributes.contains(displaced)) attributes[name] = attributes[displaced];
        attributes.erase(displaced);
    }
}

void restorePrimitives(GltfDocument& document, Json& mesh) {
    Json restored = Json::array();
    for (Json& primitive : itemsOf(mesh, "primitives")) {
        const Json mark = takeExtension(primitive, kKilnLighting);
        if (!mark.is_null()) removeUvs(primitive, Field(mark));
        const auto matches = [&](const char* pointer) {
            return restored.back().value(Json::json_pointer(pointer), Json()) ==
                   primitive.value(Json::json_pointer(pointer), Json());
        };
        if (!mark.contains("continues") || restored.empty() || !matches("/attributes") || !matches("/material") ||
            !matches("/extensions/KHR_materials_variants")) {
            restored.push_back(primitive);
            continue;
        }
        joinEdges(document, restored.back(), primitive);
        std::vector<uint32_t> indices = Accessor(document, Field(restored.back())["indices"]).indices();
        for (const uint32_t index : Accessor(document, Field(primitive)["indices"]).indices()) indices.push_back(index);
        restored.back()["indices"] = addIndexAccessor(document, indices);
    }
    const bool joined = restored.size() < itemsOf(mesh, "primitives").size();
    mesh["primitives"] = std::move(restored);
    if (!joined) return;
    if (const std::vector<uint32_t> mergedInto = readManifold(document, Field(mesh)); !mergedInto.empty())
        writeManifold(document, mesh, mergedInto);
}

// The mesh in a form that is equal for a source and its unedited clone. Splitting by page reorders triangles, so
// indices are reduced to their count, and extensions that depend on their order are dropped.
Json comparableForm(const GltfDocument& document, Json mesh) {
    takeExtension(mesh, kManifold);
    for (Json& primitive : itemsOf(mesh, "primitives")) {
        for (const char* edges : {kOutline, kEdgeVisibility}) takeExtension(primitive, edges);
        if (const Field indices = Field(primitive)["indices"]) {
            primitive["indices"] = document.accessor(indices)["count"].whole();
        }
    }
    return mesh;
}

// A hash of the values at the triangles' corners, whatever the order of the triangles and the numbers of the vertices.
uint64_t hashOfTriangles(const GltfDocument& document, const Field& primitive) {
    std::vector<uint64_t> vertices;
    std::vector<std::string> names = primitive["attributes"].keys();
    std::ranges::sort(names);
    for (const std::string& name : names) {
        const Accessor attribute(document, primitive["attributes"][name]);
        const std::vector<float> values = attribute.floats();
        const size_t width = attribute.type().width;
        vertices.resize(std::max(vertices.size(), attribute.count()));
        for (size_t v = 0; v < attribute.count(); ++v)
            vertices[v] =
                hashBytes(bytesOf(std::span(values).subspan(v * width, width)), hashBytes(bytesOf(name), vertices[v]));
    }
    const std::vector<uint32_t> indices =
        primitive["indices"] ? Accessor(document, primitive["indices"]).indices() : sequentialIndices(vertices.size());
    const auto vertexAt = [&](size_t corner) {
        return indices[corner] < vertices.size() ? vertices[indices[corner]] : 0;
    };
    uint64_t sum = 0;
    for (size_t c = 0; c + 2 < indices.size(); c += 3) sum += hashValues(vertexAt(c), vertexAt(c + 1), vertexAt(c + 2));
    return sum;
}

// Clones that were subdivided differently have attributes of their own.
bool isUneditedClone(const GltfDocument& document, const Json& source, const Json& clone) {
    if (comparableForm(document, source) == comparableForm(document, clone)) return true;
    const auto byContent = [&](Json mesh) {
        for (Json& primitive : itemsOf(mesh, "primitives")) {
            primitive["attributes"] = hashOfTriangles(document, Field(primitive));
            for (const char* member : {"indices", "mode"}) primitive.erase(member);
        }
        return mesh;
    };
    return byContent(source) == byContent(clone);
}

void restoreMeshes(GltfDocument& document) {
    const std::vector<Json> marks = takeMarks(document, "meshes");
    const std::span<Json> meshes = itemsOf(document.json, "meshes");
    for (Json& mesh : meshes) restorePrimitives(document, mesh);
    const std::set<uint32_t> animated = animatedObjects(document, Kind::Mesh);
    SourceOfClone edited;
    for (Json& node : itemsOf(document.json, "nodes")) {
        if (!node.contains("mesh")) continue;
        const uint32_t used = Field(node)["mesh"].indexInto(document.root()["meshes"]);
        const uint32_t source = sourceOf(document, "meshes", marks[used], used);
        if (source == used) continue;
        if (!animated.contains(used) && isUneditedClone(document, meshes[source], meshes[used])) {
            node["mesh"] = source;
        } else {
            edited[used] = source;
        }
    }
    animateFormerClones(document, Kind::Mesh, edited);
}

}  // namespace

bool removeBakedMark(GltfDocument& document) {
    Json& asset = document.json["asset"];
    if (!asset.contains("extras") || !asset["extras"].contains(kBakedMark)) return false;
    asset["extras"].erase(kBakedMark);
    if (asset["extras"].empty()) asset.erase("extras");
    return true;
}

void removeLighting(GltfDocument& document, bool keepUvs) {
    removeAnimationOfClones(document);
    if (!keepUvs) joinSubdivided(document);
    restoreMaterials(document);
    if (!keepUvs) restoreMeshes(document);
    takeMarks(document, "nodes");
    for (Json& node : itemsOf(document.json, "nodes")) removeInstanceAttribute(node, kInstanceRectangle);
    takeExtension(document.json, kKilnLighting);
    document.undeclareExtension(kKilnLighting);
}

}  // namespace kiln
