#include "kiln/io/scene/known_tags.hpp"

#include <algorithm>
#include <vector>

#include "kiln/core/spelling.hpp"

namespace kiln {
namespace {

const std::vector<KnownTag>& knownTags() {
    static const std::vector<KnownTag> kTags = [] {
        std::vector<KnownTag> tags{{.key = "kiln_group", .onNode = true, .onLight = true, .onMaterial = true}};
        for (const char* key : {"kiln_cast", "kiln_receive", "kiln_static", "kiln_density"})
            tags.push_back({.key = key, .onNode = true, .onMesh = true});
        for (const char* key : {"kiln_fire", "kiln_reflection"}) tags.push_back({.key = key, .onNode = true});
        for (const char* key : {"kiln_mode", "kiln_radius"})
            tags.push_back({.key = key, .onNode = true, .onLight = true});
        for (const char* key : {"kiln_draw", "kiln_sway"})
            tags.push_back({.key = key, .onNode = true, .onMesh = true, .onlyForDrawing = true});
        for (const char* key : {"kiln_mirror", "kiln_glitter", "kiln_glitter_random"})
            tags.push_back({.key = key, .onMaterial = true, .onlyForDrawing = true});
        for (const GlitterNumber& number : kGlitterNumbers)
            tags.push_back({.key = tagOf(number), .onMaterial = true, .onlyForDrawing = true});
        return tags;
    }();
    return kTags;
}

}  // namespace

const KnownTag* findTag(std::string_view key) {
    const auto found = std::ranges::find(knownTags(), key, &KnownTag::key);
    return found == knownTags().end() ? nullptr : &*found;
}

std::string nearestTag(std::string_view key) {
    std::vector<std::string> keys;
    for (const KnownTag& tag : knownTags()) keys.push_back(tag.key);
    return nearestName(lowerCase(key).starts_with("kiln") ? std::string(key) : "kiln_" + std::string(key), keys);
}

std::string tagOf(const GlitterNumber& number) {
    std::string key = std::string("kiln_glitter_") + number.name;
    std::ranges::replace(key, '-', '_');
    return key;
}

}  // namespace kiln
