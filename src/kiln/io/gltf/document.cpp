#include "kiln/io/gltf/document.hpp"

namespace kiln {

uint32_t GltfDocument::add(const char* kind, Json object) {
    json[kind].push_back(std::move(object));
    return uint32_t(json[kind].size() - 1);
}

uint32_t GltfDocument::addView(SharedBytes bytes, Json properties) {
    views.push_back(std::move(bytes));
    return add("bufferViews", std::move(properties));
}

void GltfDocument::declareExtension(const char* name) {
    const std::span<Json> used = itemsOf(json, "extensionsUsed");
    if (std::find(used.begin(), used.end(), name) == used.end()) add("extensionsUsed", name);
}

void GltfDocument::requireExtension(const char* name) {
    declareExtension(name);
    const std::span<Json> required = itemsOf(json, "extensionsRequired");
    if (std::find(required.begin(), required.end(), name) == required.end()) add("extensionsRequired", name);
}

void GltfDocument::undeclareExtension(const char* name) {
    for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
        if (itemsOf(json, list).empty()) continue;
        Json& names = json[list];
        names.erase(std::remove(names.begin(), names.end(), name), names.end());
        if (names.empty()) json.erase(list);
    }
}

std::span<Json> itemsOf(Json& object, const char* key) {
    const auto member = object.find(key);
    if (member == object.end() || !member->is_array()) return {};
    return member->get_ref<Json::array_t&>();
}

Json takeExtension(Json& object, const char* name) {
    const auto extensions = object.find("extensions");
    if (extensions == object.end() || !extensions->contains(name)) return nullptr;
    Json taken = std::move((*extensions)[name]);
    extensions->erase(name);
    if (extensions->empty()) object.erase("extensions");
    return taken;
}

}  // namespace kiln
