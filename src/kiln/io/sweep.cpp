#include "kiln/io/sweep.hpp"

namespace kiln {
namespace {

// Each kind refers only to later ones.
constexpr std::array kKinds{"meshes", "materials", "textures", "images", "samplers", "accessors", "bufferViews"};

// Names the stub in a gap that nothing was left to fill, so that a later bake can use it.
constexpr const char* kUnused = "KILN_unused";

using References = std::vector<Json*>;

// Every number in `value`, which is an index, or an array or object of them.
void addIndices(Json& value, References& found) {
    if (value.is_number()) found.push_back(&value);
    for (auto child = value.begin(); value.is_structured() && child != value.end(); ++child) addIndices(*child, found);
}

// Searches extensions too, known or not, since they follow the core's names. Draco's "attributes" are not accessors.
void addMembersNamed(std::string_view key, Json& value, References& found) {
    for (auto child = value.begin(); value.is_structured() && child != value.end(); ++child) {
        const std::string_view name = value.is_object() ? std::string_view(child.key()) : "";
        if (name == "extras" || (name == "KHR_draco_mesh_compression" && key == "attributes")) continue;
        name == key ? addIndices(*child, found) : addMembersNamed(key, *child, found);
    }
}

References referencesTo(std::string_view kind, Json& root) {
    struct Link {
        const char *to, *from, *key;
    };
    constexpr std::array<Link, 12> kLinks{{{"meshes", "nodes", "mesh"},
                                           {"materials", "meshes", "material"},
                                           {"textures", "materials", "index"},
                                           {"images", "textures", "source"},
                                           {"samplers", "textures", "sampler"},
                                           {"accessors", "meshes", "attributes"},
                                           {"accessors", "meshes", "targets"},
                                           {"accessors", "meshes", "indices"},
                                           {"accessors", "nodes", "attributes"},
                                           {"accessors", "animations", "input"},
                                           {"accessors", "animations", "output"},
                                           {"accessors", "skins", "inverseBindMatrices"}}};
    References found;
    for (const Link& link : kLinks) {
        if (kind == link.to && root.contains(link.from)) addMembersNamed(link.key, root[link.from], found);
    }
    if (kind == "bufferViews") addMembersNamed("bufferView", root, found);
    std::erase_if(found, [](const Json* index) { return *index < 0 || *index > kNone; });
    return found;
}

std::vector<bool> referenced(const References& references, size_t count) {
    std::vector<bool> used(count);
    for (const Json* reference : references) {
        if (reference->get<uint64_t>() < count) used[reference->get<size_t>()] = true;
    }
    return used;
}

void sweepKind(GltfDocument& document, const std::string& kind) {
    if (itemsOf(document.json, kind.c_str()).empty()) return;
    Json& objects = document.json[kind];
    const std::vector<bool>& atLoad = document.referencedAtLoad[kind];
    const References references = referencesTo(kind, document.json);
    std::vector<bool> live = referenced(references, objects.size());
    for (size_t i = 0; i < atLoad.size(); ++i) live[i] = live[i] || !atLoad[i];

    const bool views = kind == "bufferViews";
    std::map<size_t, size_t> moves;
    size_t gap = 0;
    for (size_t added = atLoad.size(); added < objects.size(); ++added) {
        while (gap < added && live[gap]) ++gap;
        if (!live[added] || gap == added) continue;
        moves[added] = gap;
        live[gap] = true;
        live[added] = false;
    }
    // Before anything moves, since a reference may lie inside an object that is about to be replaced.
    for (Json* reference : references) {
        if (const auto move = moves.find(reference->get<size_t>()); move != moves.end()) *reference = move->second;
    }
    for (const auto& [from, to] : moves) {
        objects[to] = std::move(objects[from]);
        if (views) document.views[to] = document.views[from];
    }

    while (!objects.empty() && !live[objects.size() - 1]) objects.erase(objects.size() - 1);
    if (views) document.views.resize(objects.size());
    for (size_t i = gap; i < objects.size(); ++i) {
        if (live[i]) continue;
        if (kind == "accessors")
            objects[i] = {{"name", kUnused}, {"type", "SCALAR"}, {"componentType", 5121}, {"count", 1}};
        if (views) objects[i] = {{"name", kUnused}};
        if (views) document.views[i] = Bytes(1);
    }
    if (objects.empty()) document.json.erase(kind);
}

}  // namespace

void takeCensus(GltfDocument& document) {
    for (const char* kind : kKinds) {
        const std::span<Json> objects = itemsOf(document.json, kind);
        const std::vector<bool> used = referenced(referencesTo(kind, document.json), objects.size());
        std::vector<bool>& census = document.referencedAtLoad[kind];
        for (size_t i = census.size(); i < objects.size(); ++i)
            census.push_back(used[i] || Field(objects[i]).name() == kUnused);
    }
}

void sweep(GltfDocument& document) {
    for (const char* kind : kKinds) sweepKind(document, kind);
}

}  // namespace kiln
