#include "kiln/io/geometry_writer.hpp"

#include <set>

#include "kiln/io/accessor.hpp"
#include "kiln/io/material_reader.hpp"
#include "kiln/io/mesh_reader.hpp"

namespace kiln {
namespace {

using ReceiversByPrimitive = std::map<uint32_t, const ReceiverLayout*>;

class GeometryWriter {
public:
    GeometryWriter(GltfDocument& document, int pageSize, bool keepUvs)
        : document_(document), pageSize_(pageSize), keepUvs_(keepUvs) {}

    // `nodes` are the mesh's receivers. The first keeps the mesh's index, unless something else still needs it.
    void writeMesh(uint32_t index, const std::map<uint32_t, ReceiversByPrimitive>& nodes, bool hasOtherUsers) {
        const Json source = document_.json["meshes"][index];
        bool indexIsTaken = hasOtherUsers;
        std::map<uint32_t, uint32_t> meshOfFamily;
        for (const auto& [node, receivers] : nodes) {
            const ReceiverLayout& any = *receivers.begin()->second;
            if (any.rectangle) writeRectangle(node, *any.rectangle, any.pages.front());
            if (any.rectangle && meshOfFamily.contains(any.rectangle->family)) {
                document_.json["nodes"][node]["mesh"] = meshOfFamily[any.rectangle->family];
                continue;
            }
            const uint32_t target = indexIsTaken ? document_.add("meshes", nullptr) : index;
            if (any.rectangle) meshOfFamily[any.rectangle->family] = target;
            Json mesh = source;
            mesh["primitives"] = lightPrimitives(source["primitives"], receivers, target);
            if (target != index) mesh["extensions"][kKilnLighting]["source"] = index;
            document_.json["meshes"][target] = std::move(mesh);
            document_.json["nodes"][node]["mesh"] = target;
            indexIsTaken = true;
        }
        if (!hasOtherUsers) return;
        // The original shares the cut vertices too, so that they are stored once.
        for (const auto& [primitive, receiver] : nodes.begin()->second) {
            document_.json["meshes"][index]["primitives"][primitive] =
                cutPrimitive(source["primitives"][primitive], *receiver->cut);
        }
    }

    std::vector<LitPrimitive> takeLit() { return std::move(lit_); }

private:
    void writeRectangle(uint32_t node, const SharedRectangle& area, uint16_t page) {
        const vec2 offset = area.uvOffset(pageSize_), scale = area.uvScale(pageSize_);
        document_.json["nodes"][node]["extensions"][kKilnLighting]["rectangle"] = {
            {"page", page}, {"offset", {offset.x, offset.y}}, {"scale", {scale.x, scale.y}}};
    }

    std::vector<vec2> storedUvs(const ReceiverLayout& receiver) const {
        std::vector<vec2> uvs = receiver.uvs;
        if (const auto& area = receiver.rectangle) {
            for (vec2& uv : uvs) uv = (uv - area->uvOffset(pageSize_)) / area->uvScale(pageSize_);
        }
        return uvs;
    }

    Json lightPrimitives(const Json& sources, const ReceiversByPrimitive& receivers, uint32_t mesh) {
        Json primitives = Json::array();
        for (uint32_t p = 0; p < sources.size(); ++p) {
            if (!receivers.contains(p)) {
                primitives.push_back(sources[p]);
                continue;
            }
            const ReceiverLayout& receiver = *receivers.at(p);
            Json primitive = cutPrimitive(sources[p], *receiver.cut);
            const uint32_t uvSet = keepUvs_ ? 1 : addUvs(primitive, storedUvs(receiver));
            const std::set<uint16_t> pages(receiver.pages.begin(), receiver.pages.end());
            for (const uint16_t page : pages) {
                if (pages.size() > 1) primitive["indices"] = addIndexAccessor(document_, indicesOnPage(receiver, page));
                if (page != *pages.begin()) primitive["extensions"][kKilnLighting]["continues"] = true;
                lit_.push_back({mesh, uint32_t(primitives.size()), receiver.rectangle ? kNone : page, uvSet});
                primitives.push_back(primitive);
            }
        }
        return primitives;
    }

    static std::vector<uint32_t> indicesOnPage(const ReceiverLayout& receiver, uint16_t page) {
        std::vector<uint32_t> indices;
        for (size_t corner = 0; corner < receiver.cut->indices.size(); ++corner) {
            if (receiver.pages[corner / 3] == page) indices.push_back(receiver.cut->indices[corner]);
        }
        return indices;
    }

    Json cutPrimitive(Json primitive, const CutMesh& cut) {
        const auto [entry, added] = cuts_.try_emplace(&cut, Json::object());
        if (added) entry->second = cutMembers(primitive, cut);
        primitive.update(entry->second);
        return primitive;
    }

    // The members of a primitive that change when it is cut.
    Json cutMembers(const Json& primitive, const CutMesh& cut) {
        const Field source(primitive);
        const uint64_t count = source["attributes"]["POSITION"].follow(document_.root()["accessors"])["count"].whole();
        const bool sameVertices = cut.sourceVertices.size() == count && isAscending(cut.sourceVertices);
        const bool isList = source["mode"].whole(kModeTriangles) == kModeTriangles;
        Json members = Json::object();
        if (!isList) members["mode"] = kModeTriangles;
        if (!isList || !sameVertices) members["indices"] = addIndexAccessor(document_, cut.indices);
        if (sameVertices) return members;
        members["attributes"] = cutAttributes(source["attributes"], cut);
        for (const Field& target : source["targets"].items()) members["targets"].push_back(cutAttributes(target, cut));
        return members;
    }

    static bool isAscending(const std::vector<uint32_t>& values) {
        return std::adjacent_find(values.begin(), values.end(), std::greater_equal()) == values.end();
    }

    Json cutAttributes(const Field& attributes, const CutMesh& cut) {
        Json result = Json::object();
        for (const std::string& name : attributes.keys()) {
            const Json accessor = attributes[name].follow(document_.root()["accessors"]).json();
            Bytes elements = Accessor(document_, attributes[name]).pick(cut.sourceVertices);
            result[name] = document_.add("accessors",
                                         storeElements(document_, accessor, std::move(elements), ViewTarget::Vertices));
        }
        return result;
    }

    uint32_t addUvs(Json& primitive, const std::vector<vec2>& uvs) {
        const Field material = Field(primitive)["material"];
        const uint32_t set = material ? firstFreeUvSet(material.follow(document_.root()["materials"])) : 1;
        Bytes elements;
        append(elements, bytesOf(uvs));
        const Json vectors{{"type", "VEC2"}, {"componentType", ComponentType::Float}};
        const uint32_t accessor =
            document_.add("accessors", storeElements(document_, vectors, std::move(elements), ViewTarget::Vertices));

        // Sets must be numbered without a gap, so any that are missing below this one get the same UVs.
        Json& attributes = primitive["attributes"];
        for (uint32_t s = 0; s <= set; ++s) {
            const std::string name = uvSetName(s);
            if (s < set && attributes.contains(name)) continue;
            if (attributes.contains(name)) attributes[displacedName(name)] = attributes[name];
            attributes[name] = accessor;
            primitive["extensions"][kKilnLighting]["added"].push_back(name);
        }
        return set;
    }

    GltfDocument& document_;
    int pageSize_;
    bool keepUvs_;
    std::map<const CutMesh*, Json> cuts_;
    std::vector<LitPrimitive> lit_;
};

}  // namespace

std::vector<LitPrimitive> writeLightmapUvs(GltfDocument& document, const Scene& scene, const LightmapLayout& layout,
                                           bool keepUvs) {
    const Field root = document.root();
    std::map<uint32_t, std::map<uint32_t, ReceiversByPrimitive>> nodesByMesh;
    for (const ReceiverLayout& receiver : layout.receivers) {
        const InstanceId id = scene.instances[receiver.instance].id;
        nodesByMesh[root["nodes"].at(id.object)["mesh"].indexInto(root["meshes"])][id.object][id.part] = &receiver;
    }
    std::vector<size_t> users(root["meshes"].size());
    for (const Field& node : root["nodes"].items()) {
        if (node["mesh"]) ++users[node["mesh"].indexInto(root["meshes"])];
    }
    GeometryWriter writer(document, layout.pageSize, keepUvs);
    for (const auto& [mesh, nodes] : nodesByMesh) writer.writeMesh(mesh, nodes, users[mesh] > nodes.size());
    return writer.takeLit();
}

}  // namespace kiln
