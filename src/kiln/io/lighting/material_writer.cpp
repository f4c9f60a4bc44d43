#include "kiln/io/lighting/material_writer.hpp"

#include <set>

#include "kiln/io/lighting/lighting.hpp"
#include "kiln/io/lighting/subdivided_primitives.hpp"
#include "kiln/io/scene/material_reader.hpp"

namespace kiln {
namespace {

constexpr const char* kTextureTransform = "KHR_texture_transform";

// The fallback page that MOZ_lightmap refers to.
struct Fallback {
    uint32_t texture;
    float intensity;
};

std::vector<Fallback> storeFallbacks(GltfDocument& document, std::span<EncodedPage> pages) {
    // Gutters are made for bilinear reads of the top level, so there are no mipmaps.
    constexpr int kLinear = 9729, kClampToEdge = 33071;
    const uint32_t sampler = document.add(
        "samplers", {{"magFilter", kLinear}, {"minFilter", kLinear}, {"wrapS", kClampToEdge}, {"wrapT", kClampToEdge}});
    document.declareExtension(kMozLightmap);
    std::vector<Fallback> fallbacks;
    for (EncodedPage& page : pages) {
        const uint32_t image = document.add("images", {{"name", fmt::format("lightmap_{}", fallbacks.size())},
                                                       {"mimeType", "image/png"},
                                                       {"bufferView", document.addView(std::move(page.png))}});
        fallbacks.push_back({document.add("textures", {{"source", image}, {"sampler", sampler}}), page.pngLux});
    }
    return fallbacks;
}

// Materials that must stay as they are, because something without a lightmap uses them.
std::set<uint64_t> materialsUsedWithoutLightmap(const GltfDocument& document, std::span<const LitPrimitive> lit) {
    std::set<std::pair<size_t, size_t>> isLit;
    for (const LitPrimitive& p : lit) isLit.emplace(p.mesh, p.primitive);
    std::set<uint64_t> shown, materials;
    for (const Field& node : document.root()["nodes"].items()) shown.insert(node["mesh"].whole(kNone));
    const std::vector<bool>& shownAtLoad = document.referencedAtLoad.at("meshes");
    const std::vector<Field> meshes = document.root()["meshes"].items();
    for (size_t m = 0; m < meshes.size(); ++m) {
        // Skip an earlier bake's clones, which removeUnusedObjects is about to free.
        if (m < shownAtLoad.size() && shownAtLoad[m] && !shown.contains(m)) continue;
        const std::vector<Field> primitives = meshes[m]["primitives"].items();
        for (size_t p = 0; p < primitives.size(); ++p) {
            if (isLit.contains({m, p})) continue;
            for (const uint32_t material : materialsOf(document.root(), primitives[p])) materials.insert(material);
        }
    }
    return materials;
}

Json withLightmap(Json material, const LitPrimitive& use, std::span<const Fallback> fallbacks) {
    takeExtension(material, kMozLightmap);
    if (use.sides != Sides::AsGiven) material["doubleSided"] = false;
    if (use.sides == Sides::TurnedBack) {
        for (Json* map : normalMapsOf(material)) (*map)["scale"] = -map->value("scale", 1.0);
    }
    Json& own = material["extensions"][kKilnLighting] = {{"texCoord", use.uvSet}, {"page", use.page}};
    if (use.perInstance) own["perInstance"] = true;
    if (use.wasInstance || fallbacks.empty()) return material;
    const Fallback& fallback = fallbacks[use.page];
    const float intensity = fallback.intensity / (Field(material).extension("KHR_materials_unlit") ? kPi : 1);
    Json& moz = material["extensions"][kMozLightmap] = {
        {"index", fallback.texture}, {"texCoord", use.uvSet}, {"intensity", intensity}};
    if (const vec4 r = use.rectangle; use.perNode)
        moz["extensions"][kTextureTransform] = {{"offset", {r.x, r.y}}, {"scale", {r.z, r.w}}};
    return material;
}

}  // namespace

// A material keeps its index for its first use, which is a double-sided one if there is any.
void writeMaterials(GltfDocument& document, std::vector<LitPrimitive> lit, std::span<EncodedPage> pages) {
    const bool withFallback = !std::ranges::all_of(lit, &LitPrimitive::wasInstance) && !pages[0].png.empty();
    const std::vector<Fallback> fallbacks = withFallback ? storeFallbacks(document, pages) : std::vector<Fallback>();
    if (withFallback && std::ranges::any_of(lit, &LitPrimitive::perNode)) document.declareExtension(kTextureTransform);
    std::set<uint64_t> taken = materialsUsedWithoutLightmap(document, lit);
    std::ranges::stable_sort(lit, {}, &LitPrimitive::sides);
    std::map<std::tuple<uint64_t, uint32_t, uint32_t, Sides, bool, bool, float, float>, uint32_t> written;
    for (const LitPrimitive& use : lit) {
        for (Json* holder : materialHolders(document.json["meshes"][use.mesh]["primitives"][use.primitive])) {
            const uint64_t source = Field(*holder)["material"].whole(kNone);
            const auto [entry, added] = written.try_emplace({source, use.page, use.uvSet, use.sides, use.perInstance,
                                                             use.perNode, use.rectangle.x, use.rectangle.y});
            if (added) {
                Json material = withLightmap(source == kNone ? plainMaterial() : document.json["materials"][source],
                                             use, fallbacks);
                Json& own = material["extensions"][kKilnLighting];
                const bool clone = source == kNone || !taken.insert(source).second;
                if (source == kNone) own["standsForDefault"] = true;
                if (source != kNone && clone) own["source"] = source;
                entry->second = clone ? document.add("materials", nullptr) : uint32_t(source);
                document.json["materials"][entry->second] = std::move(material);
            }
            (*holder)["material"] = entry->second;
        }
    }
}

}  // namespace kiln
