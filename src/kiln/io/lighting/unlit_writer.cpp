#include "kiln/io/lighting/lighting.hpp"

#include "kiln/io/image/image_codecs.hpp"
#include "kiln/io/lighting/geometry_writer.hpp"
#include "kiln/io/scene/animation_targets.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"
#include "kiln/io/scene/material_reader.hpp"
#include "kiln/io/scene/mesh_reader.hpp"
#include "kiln/unlit/unlit_textures.hpp"

namespace kiln {
namespace {

constexpr const char* kUnlitMaterial = "KHR_materials_unlit";

// Returns each page's texture.
std::vector<uint32_t> storeUnlitPages(GltfDocument& document, const UnlitTextures& unlit, bool compress) {
    constexpr int kLinear = 9729, kTrilinear = 9987, kClampToEdge = 33071;
    const uint32_t sampler = document.add(
        "samplers",
        {{"magFilter", kLinear}, {"minFilter", kTrilinear}, {"wrapS", kClampToEdge}, {"wrapT", kClampToEdge}});
    std::vector<uint32_t> textures;
    for (const TexturePage& page : unlit.layout().pages) {
        const Image<Rgba8> pixels = unlit.paint(uint32_t(textures.size()));
        Bytes file = page.hasAlpha ? encodePng(pixels) : encodeJpeg(pixels, compress ? 85 : 94);
        const uint32_t image = document.add("images", {{"name", fmt::format("baked_{}", textures.size())},
                                                       {"mimeType", page.hasAlpha ? "image/png" : "image/jpeg"},
                                                       {"bufferView", document.addView(std::move(file))}});
        textures.push_back(document.add("textures", {{"source", image}, {"sampler", sampler}}));
    }
    return textures;
}

// A viewer that lacks the extension shows a matte surface.
Json unlitMaterialFor(const Json& source, Sides sides, uint32_t texture) {
    Json material{{"pbrMetallicRoughness", {{"baseColorTexture", {{"index", texture}}}, {"metallicFactor", 0}}},
                  {"extensions", {{kUnlitMaterial, Json::object()}}}};
    for (const char* member : {"name", "extras", "alphaMode", "alphaCutoff", "doubleSided"}) {
        if (source.contains(member)) material[member] = source[member];
    }
    if (sides != Sides::AsGiven) material.erase("doubleSided");
    return material;
}

void removeShadingAttributes(Json& attributes) {
    for (const std::string& name : Field(attributes).keys()) {
        if (name == "NORMAL" || name == "TANGENT" || name.starts_with("COLOR_") || name.starts_with("TEXCOORD_") ||
            name.starts_with(displacedName("")))
            attributes.erase(name);
    }
}

void keepOnlyUvSet(Json& primitive, uint32_t set) {
    const Json uvs = primitive["attributes"][uvSetName(set)];
    removeShadingAttributes(primitive["attributes"]);
    primitive["attributes"][uvSetName(0)] = uvs;
    // A morph target cannot be empty, and one that moves nothing is harmless.
    for (Json& target : itemsOf(primitive, "targets")) {
        if (target.contains("POSITION")) removeShadingAttributes(target);
    }
    takeExtension(primitive, kMaterialVariants);
}

}  // namespace

float writeUnlit(GltfDocument& document, const Scene& scene, const BakedLighting& lighting, bool compress) {
    const UnlitTextures unlit(scene, lighting);
    if (unlit.layout().pages.empty()) return 1;
    LightmapLayout layout = unlit.layout().layout;
    std::erase_if(layout.receivers, [](const ReceiverLayout& receiver) { return receiver.pages.empty(); });
    // The textures hold each instance's tint.
    for (const ReceiverLayout& receiver : layout.receivers)
        removeInstanceAttribute(document.json["nodes"][scene.instances[receiver.instance].id.object], kInstanceTint);
    const std::vector<LitPrimitive> lit = writeLightmapUvs(document, scene, layout, {});
    const std::vector<uint32_t> textures = storeUnlitPages(document, unlit, compress);

    std::map<std::tuple<uint64_t, uint32_t, bool>, uint32_t> written;
    for (const LitPrimitive& use : lit) {
        Json& primitive = document.json["meshes"][use.mesh]["primitives"][use.primitive];
        const uint64_t source = Field(primitive)["material"].whole(kNone);
        const auto [entry, added] = written.try_emplace({source, use.page, use.sides == Sides::AsGiven});
        if (added) {
            const Json old = source == kNone ? Json::object() : document.json["materials"][source];
            entry->second = document.add("materials", unlitMaterialFor(old, use.sides, textures[use.page]));
        }
        primitive["material"] = entry->second;
        keepOnlyUvSet(primitive, use.uvSet);
    }
    for (Json& mesh : itemsOf(document.json, "meshes")) {
        takeExtension(mesh, kKilnLighting);
        for (Json& primitive : itemsOf(mesh, "primitives")) takeExtension(primitive, kKilnLighting);
    }
    // An animation must still find its material, though nothing shows it any more.
    std::vector<bool>& freeable = document.referencedAtLoad["materials"];
    for (const AnimationTarget& target : animationTargets(document.root())) {
        if (target.kind == AnimationTarget::Kind::Material && target.index < freeable.size())
            freeable[target.index] = false;
    }
    document.declareExtension(kUnlitMaterial);
    return unlit.layout().colourDetail;
}

}  // namespace kiln
