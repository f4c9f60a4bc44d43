#include "kiln/io/lighting/subdivided_primitives.hpp"

#include <map>
#include <set>

#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/scene/material_reader.hpp"

namespace kiln {
namespace {

// What the parts of one primitive have in common, whatever their page and their side.
Json commonFormOf(const GltfDocument& document, Json primitive) {
    primitive.erase("indices");
    takeExtension(primitive, kKilnLighting);
    for (Json* holder : materialHolders(primitive)) {
        if (!holder->contains("material")) continue;
        Json material = Field(*holder)["material"].follow(document.root()["materials"]).json();
        for (const char* extension : {kKilnLighting, kMozLightmap}) takeExtension(material, extension);
        material.erase("doubleSided");
        for (Json* map : normalMapsOf(material)) (*map)["scale"] = std::abs(map->value("scale", 1.0));
        (*holder)["material"] = std::move(material);
    }
    return primitive;
}

bool canBeJoined(const GltfDocument& document, std::span<const Json> parts) {
    const Field first(parts[0]), whole = first.extension(kKilnLighting)["whole"];
    return whole && whole["vertices"].whole() == document.accessor(first["attributes"]["POSITION"])["count"].whole() &&
           whole["parts"].whole() == parts.size() && std::ranges::all_of(parts.subspan(1), [&](const Json& part) {
               return commonFormOf(document, part) == commonFormOf(document, parts[0]);
           });
}

bool isOneSided(const Json& part) { return Field(part).extension(kKilnLighting)["oneSided"].flag(false); }

// The mesh's primitives, grouped by the one that they were split from.
std::vector<std::span<Json>> groupParts(Json& mesh) {
    const std::span<Json> all = itemsOf(mesh, "primitives");
    std::vector<std::span<Json>> groups;
    for (size_t begin = 0, end = 1; begin < all.size(); begin = end++) {
        while (end < all.size() && Field(all[end]).extension(kKilnLighting)["continues"]) ++end;
        groups.push_back(all.subspan(begin, end - begin));
    }
    return groups;
}

// Parts that stay apart need their material single-sided. If they share it with parts that are joined, they get a copy.
void restoreDoubleSided(GltfDocument& document) {
    std::set<uint32_t> restored;
    std::vector<Json*> staying;
    for (Json& mesh : itemsOf(document.json, "meshes")) {
        for (const std::span<Json> parts : groupParts(mesh)) {
            const bool joins = canBeJoined(document, parts);
            for (Json& part : parts) {
                if (!isOneSided(part)) continue;
                for (Json* holder : materialHolders(part)) {
                    const uint32_t material = Field(*holder)["material"].indexInto(document.root()["materials"]);
                    if (joins) restored.insert(material);
                    if (!joins) staying.push_back(&(*holder)["material"]);
                }
            }
        }
    }
    std::map<uint32_t, uint32_t> copies;
    for (Json* use : staying) {
        const auto material = use->get<uint32_t>();
        if (!restored.contains(material)) continue;
        const auto [copy, added] = copies.try_emplace(material);
        if (added) copy->second = document.add("materials", Json(document.json["materials"][material]));
        *use = copy->second;
    }
    for (const uint32_t material : restored) document.json["materials"][material]["doubleSided"] = true;
}

Json joined(const GltfDocument& document, std::span<const Json> parts) {
    Json primitive = parts[0];
    Json& mark = primitive["extensions"][kKilnLighting];
    primitive["indices"] = Field(mark)["whole"]["indices"].indexInto(document.root()["accessors"]);
    for (const char* member : {"whole", "oneSided"}) mark.erase(member);
    return primitive;
}

// Whether rounding would visibly move a new vertex. Optimisers leave 11 bits or more.
bool isCoarse(const Accessor& source) {
    constexpr float kFewestSteps = 1024, kStepsOfNormalisedShort = 32767;
    const ElementType& type = source.type();
    if (type.componentBytes() != 2) return type.componentBytes() == 1;
    const std::vector<float> values = source.floats();
    std::vector<float> low(type.width, kInfinity), high(type.width, -kInfinity);
    float span = 0;
    for (size_t i = 0; i < values.size(); ++i) {
        const size_t c = i % type.width;
        std::tie(low[c], high[c]) = std::pair(std::min(low[c], values[i]), std::max(high[c], values[i]));
        span = std::max(span, high[c] - low[c]);
    }
    return span > 0 && span * (type.normalised ? kStepsOfNormalisedShort : 1) < kFewestSteps;
}

}  // namespace

uint32_t addSubdividedAccessor(GltfDocument& document, std::string_view name, const Field& index,
                               const ReceiverLayout& receiver) {
    const Subdivision& subdivision = *receiver.subdivision;
    const Accessor source(document, index);
    Json accessor = document.accessor(index).json();
    const bool isCoordinate = name == "POSITION" || name.find("TEXCOORD_") != std::string_view::npos;
    std::vector<uint32_t> vertices = receiver.cut->sourceVertices;
    if (!isCoordinate && source.type().component != ComponentType::Float && !source.type().normalised) {
        // Whole numbers are ids, which a new vertex takes from a corner.
        for (uint32_t& v : vertices) {
            if (v >= subdivision.sourceVertexCount)
                v = subdivision.addedVertices[v - subdivision.sourceVertexCount].corners[0];
        }
        return addAccessor(document, accessor, source.pick(vertices), ViewTarget::Vertices);
    }
    if (isCoordinate && isCoarse(source)) {
        accessor["componentType"] = ComponentType::Float;
        accessor.erase("normalized");
    }
    const size_t width = source.type().width;
    const std::vector<float> all = subdivision.blend(source.floats(), width, name == "NORMAL" || name == "TANGENT");
    std::vector<float> values;
    values.reserve(width * vertices.size());
    for (const uint32_t v : vertices) values.insert(values.end(), &all[width * v], &all[width * v] + width);
    return addAccessor(document, accessor, packComponents(values, ElementType::of(Field(accessor))),
                       ViewTarget::Vertices);
}

std::vector<uint32_t> wholeTriangles(const Mesh& source, const ReceiverLayout& receiver) {
    const std::vector<uint32_t>& vertices = receiver.cut->sourceVertices;
    std::vector<uint32_t> firstCopy(source.positions.size()), indices = source.indices;
    for (size_t v = vertices.size(); v-- > 0;) {
        if (vertices[v] < firstCopy.size()) firstCopy[vertices[v]] = uint32_t(v);
    }
    for (uint32_t& index : indices) index = firstCopy[index];
    return indices;
}

std::vector<Json*> normalMapsOf(Json& material) {
    std::vector<Json*> maps;
    for (const char* path : {"/normalTexture", "/extensions/KHR_materials_clearcoat/clearcoatNormalTexture"}) {
        const Json::json_pointer pointer(path);
        if (!material.contains(pointer)) continue;
        Json& map = material[pointer];
        if (map.is_object() && map.value("scale", Json(1)).is_number()) maps.push_back(&map);
    }
    return maps;
}

bool derivesTangents(const GltfDocument& document, const Json& primitive) {
    const Field attributes = Field(primitive)["attributes"];
    return !(attributes["NORMAL"] && attributes["TANGENT"]) &&
           std::ranges::any_of(materialsOf(document.root(), Field(primitive)), [&](uint32_t index) {
               Json material = document.root()["materials"].at(index).json();
               return !normalMapsOf(material).empty();
           });
}

bool joinSubdivided(GltfDocument& document) {
    restoreDoubleSided(document);
    bool any = false;
    for (Json& mesh : itemsOf(document.json, "meshes")) {
        Json primitives = Json::array();
        for (const std::span<Json> parts : groupParts(mesh)) {
            const bool joins = canBeJoined(document, parts);
            any |= joins;
            if (joins) primitives.push_back(joined(document, parts));
            for (size_t p = 0; !joins && p < parts.size(); ++p) primitives.push_back(parts[p]);
        }
        if (!primitives.empty()) mesh["primitives"] = std::move(primitives);
    }
    return any;
}

}  // namespace kiln
