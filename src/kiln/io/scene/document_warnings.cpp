#include "kiln/io/scene/document_loader.hpp"

#include <set>

#include "kiln/core/spelling.hpp"
#include "kiln/io/gltf/known_extensions.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"
#include "kiln/io/scene/known_tags.hpp"
#include "kiln/io/scene/light_reader.hpp"
#include "kiln/io/scene/tag_rule.hpp"

namespace kiln {
namespace {

using Warnings = std::vector<std::string>;

std::vector<Field> lightsOf(const Field& root) {
    std::vector<Field> lights;
    for (const char* kind : kLightExtensions)
        std::ranges::copy(root.extension(kind)["lights"].items(), std::back_inserter(lights));
    return lights;
}

// Warns once for each key, since a typo is usually copied to many objects.
void warnOfTags(const std::vector<Field>& objects, const char* kind, bool KnownTag::*belongs, Warnings& warnings) {
    std::set<std::string> seen;
    for (const Field& object : objects) {
        if (!object.isObject() || !object["extras"].isObject()) continue;
        for (const std::string& key : object["extras"].keys()) {
            if (!lowerCase(key).starts_with("kiln") || !seen.insert(key).second) continue;
            if (const KnownTag* tag = findTag(key); !tag) {
                warnings.push_back(fmt::format("{} '{}': there is no tag '{}'; the nearest is '{}'", kind,
                                               object.name(), key, nearestTag(key)));
            } else if (!(tag->*belongs)) {
                warnings.push_back(fmt::format("{} '{}': the tag '{}' does nothing there, and belongs on a {}", kind,
                                               object.name(), key, tag->onNode ? "node" : "material"));
            }
        }
    }
}

void warnOfRules(const GltfDocument& document, Warnings& warnings) {
    std::vector<Field> named = lightsOf(document.root());
    for (const Field& node : document.root()["nodes"].items()) named.push_back(node);
    std::set<std::string> seen;
    for (const Json& rule : document.tagRules) {
        const std::string pattern = Field(rule)["match"].text();
        const auto matches = [&](const Field& object) { return matchesPattern(object["name"].text(""), pattern); };
        if (seen.insert(pattern).second && std::ranges::none_of(named, matches))
            warnings.push_back(fmt::format("no node or light is named '{}'", pattern));
    }
}

// Skips animated nodes, since scaling to zero is how animations hide things.
void warnOfSingularTransforms(const GltfDocument& document, Warnings& warnings) {
    std::vector<std::string> names;
    for (const PlacedNode& placed : placeNodes(document)) {
        const Field node = document.root()["nodes"].at(placed.index);
        if (!placed.isStill() || !(node["mesh"] || lightExtensionOf(node))) continue;
        const auto isFlat = [](const GpuInstance& copy) { return copy.scale.x * copy.scale.y * copy.scale.z == 0; };
        if (glm::determinant(dmat3(placed.worldFromNode)) == 0 ||
            (node["mesh"] && std::ranges::any_of(readGpuInstances(document, node), isFlat)))
            names.push_back(node.name());
    }
    if (names.empty()) return;
    warnings.push_back(fmt::format("node '{}' has a singular transform{}, so it may have no area or no direction",
                                   names[0],
                                   names.size() > 1 ? fmt::format(" (as do {} more)", names.size() - 1) : ""));
}

void warnOfUnknownLights(const Field& root, Warnings& warnings) {
    for (const Field& used : root["extensionsUsed"].items()) {
        if (const std::string name = used.text(); name.find("_lights_") != std::string::npos && !isKnownExtension(name))
            warnings.push_back(fmt::format("the lights of {} are kept in the file, but are not baked", name));
    }
}

}  // namespace

std::vector<std::string> warningsAbout(const GltfDocument& document) {
    const Field root = document.root();
    Warnings warnings;
    warnOfTags(root["nodes"].items(), "node", &KnownTag::onNode, warnings);
    warnOfTags(lightsOf(root), "light", &KnownTag::onLight, warnings);
    warnOfTags(root["materials"].items(), "material", &KnownTag::onMaterial, warnings);
    warnOfTags(root["meshes"].items(), "mesh", &KnownTag::onMesh, warnings);
    warnOfRules(document, warnings);
    warnOfSingularTransforms(document, warnings);
    warnOfUnknownLights(root, warnings);
    return warnings;
}

}  // namespace kiln
