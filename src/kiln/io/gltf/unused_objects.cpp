#include "kiln/io/gltf/unused_objects.hpp"

#include <set>

#include "kiln/io/gltf/known_extensions.hpp"

namespace kiln {
namespace {

// Each kind refers only to later ones.
constexpr std::array kKinds{"meshes", "materials", "textures", "images", "samplers", "accessors", "bufferViews"};

// The name of the placeholder in a gap that no new object filled. A later bake can reuse its index.
constexpr const char* kUnused = "KILN_unused";

struct Reference {
    Json* index;
    bool isGuess;  // The number is in an unknown extension and may not be an index, so it is never rewritten.
};

using References = std::vector<Reference>;

std::string_view keyOf(const Json& parent, const Json::iterator& child) {
    return parent.is_object() ? std::string_view(child.key()) : "";
}

// Every number in `value`, which is an index, or an array or object of them.
void addIndices(Json& value, bool isGuess, References& found) {
    if (value.is_number() && value >= 0 && value <= kNone) found.push_back({&value, isGuess});
    for (auto child = value.begin(); value.is_structured() && child != value.end(); ++child)
        addIndices(*child, isGuess, found);
}

// Searches extensions too, known or not, since they follow the core's names. Draco's "attributes" are not accessors.
void addMembersNamed(std::string_view key, Json& value, std::string_view keyOfValue, bool isGuess, References& found) {
    for (auto child = value.begin(); value.is_structured() && child != value.end(); ++child) {
        const std::string_view name = keyOf(value, child);
        if (name == "extras" || (name == "KHR_draco_mesh_compression" && key == "attributes")) continue;
        const bool guess = isGuess || (keyOfValue == "extensions" && !isKnownExtension(name));
        name == key ? addIndices(*child, guess, found) : addMembersNamed(key, *child, name, guess, found);
    }
}

void addNumbersOfUnknownExtensions(Json& value, std::string_view keyOfValue, References& found) {
    for (auto child = value.begin(); value.is_structured() && child != value.end(); ++child) {
        const std::string_view name = keyOf(value, child);
        if (keyOfValue == "extensions" && !isKnownExtension(name)) {
            addIndices(*child, true, found);
        } else if (name != "extras") {
            addNumbersOfUnknownExtensions(*child, name, found);
        }
    }
}

References referencesTo(std::string_view kind, Json& root) {
    struct Link {
        const char *to, *from, *key;
    };
    constexpr std::array<Link, 17> kLinks{{{"meshes", "nodes", "mesh"},
                                           {"materials", "meshes", "material"},
                                           {"textures", "materials", "index"},
                                           {"images", "textures", "source"},
                                           {"samplers", "textures", "sampler"},
                                           {"accessors", "meshes", "attributes"},
                                           {"accessors", "meshes", "targets"},
                                           {"accessors", "meshes", "indices"},
                                           {"accessors", "meshes", "mergeIndices"},
                                           {"accessors", "meshes", "mergeValues"},
                                           {"accessors", "meshes", "silhouetteMates"},
                                           {"accessors", "meshes", "silhouetteNormals"},
                                           {"accessors", "meshes", "visibility"},
                                           {"accessors", "nodes", "attributes"},
                                           {"accessors", "animations", "input"},
                                           {"accessors", "animations", "output"},
                                           {"accessors", "skins", "inverseBindMatrices"}}};
    References found;
    for (const Link& link : kLinks) {
        if (kind == link.to && root.contains(link.from)) addMembersNamed(link.key, root[link.from], "", false, found);
    }
    if (kind == "bufferViews") addMembersNamed("bufferView", root, "", false, found);
    return found;
}

std::vector<bool> referenced(const References& references, size_t count) {
    std::vector<bool> used(count);
    for (const Reference& reference : references) {
        if (reference.index->get<uint64_t>() < count) used[reference.index->get<size_t>()] = true;
    }
    return used;
}

// The least that is valid in a gap. glTF allows an accessor without a view and a texture without an image, but the Rust
// loader that Bevy uses refuses both.
Json stubOf(GltfDocument& document, const std::string& kind) {
    using namespace std::string_view_literals;
    constexpr auto kOnePixel =
        "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\0\0\0\0\x3a\x7e\x9b\x55"
        "\0\0\0\nIDAT\x78\x9c\x63\x60\0\0\0\2\0\1\x48\xaf\xa4\x71\0\0\0\0IEND\xae\x42\x60\x82"sv;
    Json stub{{"name", kUnused}};
    if (kind == "accessors")
        stub.update({{"type", "SCALAR"},
                     {"componentType", 5121},
                     {"count", 1},
                     {"bufferView", document.addView(Bytes(1), stub)}});
    if (kind == "images")
        stub.update({{"mimeType", "image/png"}, {"bufferView", document.addView(copyBytes(kOnePixel), stub)}});
    if (kind == "textures") stub["source"] = document.add("images", stubOf(document, "images"));
    return stub;
}

void removeUnusedOfKind(GltfDocument& document, const std::string& kind) {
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
    // Rewrite references first, since one may lie inside an object that is about to be replaced.
    for (const auto& [index, isGuess] : references) {
        if (const auto move = moves.find(index->get<size_t>()); move != moves.end() && !isGuess) *index = move->second;
    }
    for (const auto& [from, to] : moves) {
        objects[to] = std::move(objects[from]);
        if (views) document.views[to] = document.views[from];
    }

    while (!objects.empty() && !live[objects.size() - 1]) objects.erase(objects.size() - 1);
    if (views) document.views.resize(objects.size());
    Json stub;
    for (size_t i = gap; i < objects.size() && kind != "meshes"; ++i) {
        if (live[i]) continue;
        if (stub.is_null()) stub = stubOf(document, kind);
        objects[i] = stub;
        if (views) document.views[i] = Bytes(1);
    }
    if (objects.empty()) document.json.erase(kind);
}

}  // namespace

void noteReferences(GltfDocument& document) {
    for (const char* kind : kKinds) {
        const std::span<Json> objects = itemsOf(document.json, kind);
        const std::vector<bool> used = referenced(referencesTo(kind, document.json), objects.size());
        std::vector<bool>& atLoad = document.referencedAtLoad[kind];
        for (size_t i = atLoad.size(); i < objects.size(); ++i)
            atLoad.push_back(used[i] || Field(objects[i]).name() == kUnused);
    }
}

void keepWhatUnknownExtensionsMayName(GltfDocument& document) {
    References numbers;
    addNumbersOfUnknownExtensions(document.json, "", numbers);
    if (numbers.empty()) return;
    std::set<uint64_t> named;
    for (const Reference& number : numbers) {
        if (number.index->is_number_integer()) named.insert(number.index->get<uint64_t>());
    }
    const auto keepIfNamed = [&](const char* kind, uint64_t index) {
        std::vector<bool>& atLoad = document.referencedAtLoad[kind];
        if (index < atLoad.size() && named.contains(index)) atLoad[index] = false;
    };
    // Only accessors that are in use, or an earlier bake's UVs would be kept too.
    const Field accessors = document.root()["accessors"];
    const std::vector<bool> used = referenced(referencesTo("accessors", document.json), accessors.size());
    for (size_t i = 0; i < used.size(); ++i) {
        if (!used[i]) continue;
        keepIfNamed("accessors", i);
        keepIfNamed("bufferViews", accessors.at(i)["bufferView"].whole(kNone));
    }
}

void removeUnusedObjects(GltfDocument& document) {
    for (const char* kind : kKinds) removeUnusedOfKind(document, kind);
}

}  // namespace kiln
