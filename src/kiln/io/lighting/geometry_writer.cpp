#include "kiln/io/lighting/geometry_writer.hpp"

#include <set>

#include "kiln/core/hash.hpp"
#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/gltf/grids.hpp"
#include "kiln/io/gltf/known_extensions.hpp"
#include "kiln/io/lighting/receiving_nodes.hpp"
#include "kiln/io/lighting/subdivided_primitives.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"
#include "kiln/io/scene/material_reader.hpp"
#include "kiln/io/scene/mesh_reader.hpp"
#include "kiln/io/scene/topology.hpp"

namespace kiln {
namespace {

using Indices = std::vector<uint32_t>;

// The merged cuts of primitives that share their vertices. Every vertex, used or not, keeps its index, and the seams'
// copies follow.
struct JoinedCuts {
    Indices sourceVertices;
    std::vector<Indices> places;   // For each cut, the merged index of each of its vertices.
    std::vector<Indices> indices;  // For each cut.
};

JoinedCuts joinCuts(size_t vertexCount, std::span<const CutMesh* const> cuts) {
    JoinedCuts joined{sequentialIndices(vertexCount)};
    std::vector<bool> taken(vertexCount);
    for (const CutMesh* cut : cuts) {
        Indices &places = joined.places.emplace_back(), &indices = joined.indices.emplace_back();
        for (const uint32_t source : cut->sourceVertices) {
            places.push_back(taken[source] ? uint32_t(joined.sourceVertices.size()) : source);
            if (taken[source]) joined.sourceVertices.push_back(source);
            taken[source] = true;
        }
        for (const uint32_t index : cut->indices) indices.push_back(places[index]);
    }
    return joined;
}

// Whether an extension may hold the numbers of the primitive's vertices.
bool mustKeepVertexNumbers(const Field& mesh, const Field& primitive) {
    return mesh.extension(kManifold) || primitive.extension(kEdgeVisibility) || hasUnknownExtension(mesh) ||
           hasUnknownExtension(primitive);
}

// How a receiving primitive is written. The accessors made from each list are cached by the list's address.
struct CutPlan {
    const Indices *sourceVertices = nullptr, *indices = nullptr;
    uint32_t uvSet = 1, uvAccessor = kNone;
};

class GeometryWriter {
public:
    GeometryWriter(GltfDocument& document, const Scene& scene, int pageSize, UvOptions options)
        : document_(document), scene_(scene), pageSize_(pageSize), options_(options) {}

    // `nodes` are the mesh's receivers. The first keeps the mesh's index, unless something else still needs it.
    void writeMesh(uint32_t index, const std::map<uint32_t, ReceiversByPrimitive>& nodes, bool hasOtherUsers) {
        Json source = document_.json["meshes"][index];
        for (const auto& [primitive, receiver] : nodes.begin()->second) keepFeatureIds(source["primitives"][primitive]);
        bool indexIsTaken = hasOtherUsers;
        std::map<std::tuple<uint32_t, uint32_t, bool>, uint32_t> sharedMeshes;
        for (const auto& [node, receivers] : nodes) {
            const ReceiverLayout& any = *receivers.begin()->second;
            const Field given = document_.root()["nodes"].at(node);
            const bool perInstance = bool(given.extension(kGpuInstancing)["attributes"][kInstanceRectangle]);
            // MOZ_lightmap can hold a rectangle, but only in a material that no other node has.
            const bool shares = any.rectangle && (perInstance || options_.shareMeshes);
            const vec4 rectangle = shares ? vec4(0, 0, 1, 1) : readRectangles(document_, given)[0];
            const std::tuple key(shares ? any.rectangle->family : kNone, any.pages[0], perInstance);
            if (shares && sharedMeshes.contains(key)) {
                document_.json["nodes"][node]["mesh"] = sharedMeshes[key];
                continue;
            }
            const uint32_t target = sharedMeshes[key] = indexIsTaken ? document_.add("meshes", nullptr) : index;
            const size_t firstLit = lit_.size();
            Json mesh = cutMesh(source, receivers, target);
            for (LitPrimitive& lit : std::span(lit_).subspan(firstLit)) {
                lit.perInstance = perInstance;
                lit.perNode = any.rectangle && !perInstance;
                lit.wasInstance = scene_.instances[any.instance].copy != kNone;
                lit.rectangle = rectangle;
            }
            if (target != index) mesh["extensions"][kKilnLighting]["source"] = index;
            document_.json["meshes"][target] = std::move(mesh);
            document_.json["nodes"][node]["mesh"] = target;
            indexIsTaken = true;
        }
        // The original shares the cut vertices too, so that they are stored once.
        if (hasOtherUsers) document_.json["meshes"][index] = cutMesh(source, nodes.begin()->second, kNone);
    }

    std::vector<LitPrimitive> takeLit() { return std::move(lit_); }

private:
    std::vector<vec2> storedUvs(const ReceiverLayout& receiver) const {
        std::vector<vec2> uvs = receiver.uvs;
        if (const auto& area = receiver.rectangle) {
            for (vec2& uv : uvs) uv = (uv - area->uvOffset(pageSize_)) / area->uvScale(pageSize_);
        }
        return uvs;
    }

    size_t vertexCountOf(const Field& primitive) const {
        return document_.accessor(primitive["attributes"]["POSITION"])["count"].whole();
    }

    void keepFeatureIds(Json& primitive) {
        constexpr const char* kFeatures = "EXT_mesh_features";
        if (!Field(primitive).extension(kFeatures)) return;
        storeImplicitFeatureIds(document_, primitive["extensions"][kFeatures], primitive["attributes"],
                                vertexCountOf(Field(primitive)));
    }

    // `litAs` is the index of the result, or kNone if it gets no lightmap.
    Json cutMesh(Json mesh, const ReceiversByPrimitive& receivers, uint32_t litAs) {
        const Indices mergedInto = readManifold(document_, Field(mesh));
        const std::map<uint32_t, CutPlan> plans = planCuts(Field(mesh), receivers, litAs != kNone && !options_.keepUvs);
        const Json sources = std::exchange(mesh["primitives"], Json::array());
        Json& primitives = mesh["primitives"];
        for (uint32_t p = 0; p < sources.size(); ++p) {
            if (plans.contains(p)) {
                addPrimitives(primitives, sources[p], plans.at(p), *receivers.at(p), litAs);
            } else {
                primitives.push_back(sources[p]);
            }
        }
        if (!mergedInto.empty() && plans.size() == sources.size()) {
            Indices ofCopies;
            for (const uint32_t vertex : *plans.at(0).sourceVertices) ofCopies.push_back(mergedInto[vertex]);
            writeManifold(document_, mesh, ofCopies);
        }
        return mesh;
    }

    std::map<uint32_t, CutPlan> planCuts(const Field& mesh, const ReceiversByPrimitive& receivers, bool withUvs) {
        std::map<uint32_t, CutPlan> plans;
        std::map<uint64_t, ReceiversByPrimitive> byPositionAccessor;
        for (const auto& [p, receiver] : receivers) {
            const Field primitive = mesh["primitives"].at(p);
            if (mustKeepVertexNumbers(mesh, primitive)) {
                byPositionAccessor[primitive["attributes"]["POSITION"].whole()][p] = receiver;
                continue;
            }
            CutPlan& plan = plans[p] = {&receiver->cut->sourceVertices, &receiver->cut->indices};
            if (!withUvs) continue;
            plan.uvSet = firstFreeUvSet(document_.root(), {&primitive, 1});
            plan.uvAccessor = storeUvs(*receiver, p, storedUvs(*receiver));
        }
        for (const auto& [positions, group] : byPositionAccessor) plans.merge(planJoinedCuts(mesh, group, withUvs));
        return plans;
    }

    std::map<uint32_t, CutPlan> planJoinedCuts(const Field& mesh, const ReceiversByPrimitive& group, bool withUvs) {
        std::vector<Field> primitives;
        std::vector<const CutMesh*> cuts;
        for (const auto& [p, receiver] : group) {
            primitives.push_back(mesh["primitives"].at(p));
            cuts.push_back(receiver->cut.get());
        }
        const auto [entry, added] = joinedCuts_.try_emplace(cuts);
        if (added) entry->second = joinCuts(vertexCountOf(primitives.front()), cuts);
        const JoinedCuts& joined = entry->second;

        CutPlan plan{&joined.sourceVertices};
        if (withUvs) {
            std::vector<vec2> uvs(joined.sourceVertices.size(), vec2(0));
            auto places = joined.places.begin();
            for (const auto& [p, receiver] : group) {
                const std::vector<vec2> own = storedUvs(*receiver);
                for (size_t v = 0; v < own.size(); ++v) uvs[(*places)[v]] = own[v];
                ++places;
            }
            plan.uvSet = firstFreeUvSet(document_.root(), primitives);
            plan.uvAccessor = storeUvs(*group.begin()->second, group.begin()->first, uvs);
        }
        std::map<uint32_t, CutPlan> plans;
        for (const auto& [p, receiver] : group) {
            plan.indices = &joined.indices[plans.size()];
            plans[p] = plan;
        }
        return plans;
    }

    // The triangles that go into one primitive: those of one page and one kind.
    using Part = std::pair<Sides, uint16_t>;

    std::vector<Part> partOfEachTriangle(const Json& source, const ReceiverLayout& receiver) const {
        const Subdivision* subdivision = receiver.subdivision.get();
        const bool turnsBacks = subdivision && derivesTangents(document_, source);
        std::vector<Part> parts;
        for (uint32_t t = 0; t < receiver.pages.size(); ++t) {
            const bool single = subdivision && t >= subdivision->firstOneSided;
            const Sides sides = turnsBacks && subdivision->isBack(t) ? Sides::TurnedBack : Sides::Single;
            parts.emplace_back(single ? sides : Sides::AsGiven, receiver.pages[t]);
        }
        return parts;
    }

    void addPrimitives(Json& primitives, const Json& source, const CutPlan& plan, const ReceiverLayout& receiver,
                       uint32_t litAs) {
        const bool sameVertices =
            !receiver.subdivision && *plan.sourceVertices == sequentialIndices(vertexCountOf(Field(source)));
        Json whole = cutPrimitive(source, plan, receiver, sameVertices);
        if (plan.uvAccessor != kNone) addUvs(whole, plan.uvSet, plan.uvAccessor);
        const std::vector<Part> partOf = partOfEachTriangle(source, receiver);
        std::set<Part> parts(partOf.begin(), partOf.end());
        if (litAs == kNone) parts = {Part()};
        for (const Part& part : parts) {
            const auto [sides, page] = part;
            Json primitive = whole;
            if (parts.size() > 1) {
                keepPart(primitive, plan, partOf, part, part == *parts.begin());
            } else if (!sameVertices) {
                recutOutline(document_, primitive, *plan.sourceVertices, *plan.indices);
            }
            if (receiver.subdivision && part == *parts.begin())
                recordWhole(primitive, receiver, litAs == kNone ? 0 : parts.size());
            if (sides != Sides::AsGiven) primitive["extensions"][kKilnLighting]["oneSided"] = true;
            if (litAs != kNone) lit_.push_back({litAs, uint32_t(primitives.size()), page, plan.uvSet, sides});
            primitives.push_back(std::move(primitive));
        }
    }

    // With no `parts`, the primitive gets no lightmap, and draws the whole triangles itself. Compression renumbers the
    // vertices, and the record would be larger than the triangles that it restores.
    void recordWhole(Json& primitive, const ReceiverLayout& receiver, size_t parts) {
        const bool isDraco = bool(document_.accessor(Field(primitive)["attributes"]["POSITION"])[kDracoGrid]);
        if (parts > 0 && (!options_.keepsWhole || isDraco)) return;
        const auto [entry, added] = wholeAccessors_.try_emplace(receiver.cut.get());
        if (added)
            entry->second =
                addIndexAccessor(document_, wholeTriangles(*scene_.instances[receiver.instance].mesh, receiver));
        if (parts == 0) {
            primitive["indices"] = entry->second;
            return;
        }
        primitive["extensions"][kKilnLighting]["whole"] = {
            {"indices", entry->second}, {"vertices", receiver.uvs.size()}, {"parts", parts}};
    }

    void keepPart(Json& primitive, const CutPlan& plan, std::span<const Part> partOf, Part part, bool isFirst) {
        Indices triangles, indices;
        for (uint32_t t = 0; t < partOf.size(); ++t) {
            if (partOf[t] != part) continue;
            triangles.push_back(t);
            for (size_t k = 0; k < 3; ++k) indices.push_back((*plan.indices)[3 * size_t(t) + k]);
        }
        const auto [entry, added] = partAccessors_.try_emplace(hashBytes(bytesOf(indices)));
        if (added) entry->second = addIndexAccessor(document_, indices);
        primitive["indices"] = entry->second;
        recutOutline(document_, primitive, *plan.sourceVertices, indices);
        splitEdgeVisibility(document_, primitive, triangles, isFirst);
        if (!isFirst) primitive["extensions"][kKilnLighting]["continues"] = true;
    }

    Json cutPrimitive(Json primitive, const CutPlan& plan, const ReceiverLayout& receiver, bool sameVertices) {
        const bool isList = Field(primitive)["mode"].whole(kModeTriangles) == kModeTriangles;
        if (!isList) primitive["mode"] = kModeTriangles;
        if (!isList || !sameVertices) {
            const auto [entry, added] = indexAccessors_.try_emplace(plan.indices);
            if (added) entry->second = addIndexAccessor(document_, *plan.indices);
            primitive["indices"] = entry->second;
        }
        if (sameVertices) return primitive;
        cutAttributes(primitive["attributes"], *plan.sourceVertices, receiver);
        for (Json& target : itemsOf(primitive, "targets")) cutAttributes(target, *plan.sourceVertices, receiver);
        return primitive;
    }

    void cutAttributes(Json& attributes, const Indices& sourceVertices, const ReceiverLayout& receiver) {
        for (auto attribute = attributes.begin(); attribute != attributes.end(); ++attribute) {
            const Field index(*attribute);
            const auto [entry, added] = cutAccessors_.try_emplace({&sourceVertices, index.whole()});
            if (added && receiver.subdivision) {
                entry->second = addSubdividedAccessor(document_, attribute.key(), index, receiver);
            } else if (added) {
                entry->second = addAccessor(document_, document_.accessor(index).json(),
                                            Accessor(document_, index).pick(sourceVertices), ViewTarget::Vertices);
            }
            *attribute = entry->second;
        }
    }

    // A family of rectangles has one accessor for each primitive.
    uint32_t storeUvs(const ReceiverLayout& receiver, uint32_t primitive, const std::vector<vec2>& uvs) {
        const std::optional<SharedRectangle>& area = receiver.rectangle;
        const std::tuple key(area ? area->family : kNone, receiver.cut.get(), primitive);
        if (area && uvAccessors_.contains(key)) return uvAccessors_[key];
        const ivec2 texels = area ? area->size : ivec2(pageSize_);
        const Json vectors{{"type", "VEC2"},
                           {"componentType", ComponentType::Float},
                           {kTexelGrid, {{"texels", std::max(texels.x, texels.y)}, {"even", texels.x == texels.y}}}};
        return uvAccessors_[key] = addAccessor(document_, vectors, copyBytes(uvs), ViewTarget::Vertices);
    }

    static void addUvs(Json& primitive, uint32_t set, uint32_t accessor) {
        // Sets must be numbered without a gap, so any that are missing below this one get the same UVs.
        Json& attributes = primitive["attributes"];
        for (uint32_t s = 0; s <= set; ++s) {
            const std::string name = uvSetName(s);
            if (s < set && attributes.contains(name)) continue;
            if (attributes.contains(name)) attributes[displacedName(name)] = attributes[name];
            attributes[name] = accessor;
            primitive["extensions"][kKilnLighting]["added"].push_back(name);
        }
    }

    GltfDocument& document_;
    const Scene& scene_;
    int pageSize_;
    UvOptions options_;
    std::map<std::vector<const CutMesh*>, JoinedCuts> joinedCuts_;
    std::map<const Indices*, uint32_t> indexAccessors_;
    std::map<uint64_t, uint32_t> partAccessors_;  // By a hash of the indices.
    std::map<const CutMesh*, uint32_t> wholeAccessors_;
    std::map<std::pair<const Indices*, uint64_t>, uint32_t> cutAccessors_;
    std::map<std::tuple<uint32_t, const CutMesh*, uint32_t>, uint32_t> uvAccessors_;
    std::vector<LitPrimitive> lit_;
};

}  // namespace

std::vector<LitPrimitive> writeLightmapUvs(GltfDocument& document, const Scene& scene, const LightmapLayout& layout,
                                           UvOptions options) {
    const Field root = document.root();
    std::map<uint32_t, std::map<uint32_t, ReceiversByPrimitive>> nodesByMesh;
    for (auto& [node, receivers] : writeRectangles(document, scene, layout))
        nodesByMesh[root["nodes"].at(node)["mesh"].indexInto(root["meshes"])][node] = std::move(receivers);
    std::vector<size_t> users(root["meshes"].size());
    for (const Field& node : root["nodes"].items()) {
        if (node["mesh"]) ++users[node["mesh"].indexInto(root["meshes"])];
    }
    GeometryWriter writer(document, scene, layout.pageSize, options);
    for (const auto& [mesh, nodes] : nodesByMesh) writer.writeMesh(mesh, nodes, users[mesh] > nodes.size());
    return writer.takeLit();
}

}  // namespace kiln
