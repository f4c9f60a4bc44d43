#include "kiln/io/lighting/lighting.hpp"

#include <set>

#include "kiln/baked/encoding.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/io/image/image_codecs.hpp"
#include "kiln/io/image/ktx2.hpp"
#include "kiln/io/lighting/geometry_writer.hpp"
#include "kiln/io/lighting/sections.hpp"
#include "kiln/io/lighting/subdivided_primitives.hpp"
#include "kiln/io/scene/fire_storage.hpp"
#include "kiln/io/scene/material_reader.hpp"
#include "kiln/scene/content_hash.hpp"
#include "kiln/scene/sky_picture.hpp"

namespace kiln {
namespace {

struct EncodedImage {
    Bytes bytes;
    float scale = 1;
};

struct EncodedPage {
    EncodedImage hdr, ldr;
    std::vector<EncodedImage> groups;
    std::array<Bytes, kExtraMaps.size()> extraMaps;  // Empty where there is none.
};

// The fallback page that MOZ_lightmap refers to.
struct Fallback {
    uint32_t texture;
    float intensity;
};

Json arrayOf(vec3 v) { return {v.x, v.y, v.z}; }

EncodedImage toKtx2(const Image<vec3>& image) {
    const Scaled<uint32_t> packed = encodeHdr(image);
    return {encodeKtx2(packed.image, Ktx2Format::Rgb9e5), packed.scale};
}

EncodedImage toPng(const Image<vec3>& image) {
    const Scaled<Rgb8> packed = encodeLdr(image);
    return {encodePng(packed.image), packed.scale};
}

Json storeHdr(GltfDocument& document, EncodedImage image) {
    return {{"bufferView", document.addView(std::move(image.bytes))}, {"scale", image.scale}};
}

bool hasFallback(const BakedLighting& lighting) {
    return !lighting.settings.atlas.shareMeshes && !lighting.pages.empty();
}

std::vector<EncodedPage> encodePages(const BakedLighting& lighting) {
    std::vector<EncodedPage> encoded(lighting.pages.size());
    std::vector<std::function<void()>> jobs;
    for (size_t p = 0; p < encoded.size(); ++p) {
        const LightmapPage& page = lighting.pages[p];
        EncodedPage& into = encoded[p];
        into.groups.resize(page.groupLux.size());
        if (hasFallback(lighting)) jobs.emplace_back([&] { into.ldr = toPng(page.irradianceLux); });
        jobs.emplace_back([&] { into.hdr = toKtx2(page.irradianceLux); });
        for (size_t g = 0; g < into.groups.size(); ++g)
            jobs.emplace_back([&, g] { into.groups[g] = toKtx2(page.groupLux[g]); });
        for (size_t m = 0; m < kExtraMaps.size(); ++m) {
            const Image<Rgba8>& map = page.*kExtraMaps[m].second;
            if (!map.empty()) jobs.emplace_back([&, m] { into.extraMaps[m] = encodeKtx2(map); });
        }
    }
    parallelFor(jobs.size(), 1, [&](size_t job) { jobs[job](); });
    return encoded;
}

std::vector<Fallback> writePages(GltfDocument& document, std::vector<EncodedPage> encoded, bool withFallback,
                                 Json& extension) {
    extension["pages"] = Json::array();
    for (EncodedPage& each : encoded)
        extension["pages"].push_back({{"irradiance", storeHdr(document, std::move(each.hdr))}});
    for (size_t p = 0; p < encoded.size(); ++p) {
        Json& page = extension["pages"][p];
        for (EncodedImage& group : encoded[p].groups) page["groups"].push_back(storeHdr(document, std::move(group)));
        for (size_t m = 0; m < kExtraMaps.size(); ++m) {
            Bytes& map = encoded[p].extraMaps[m];
            if (!map.empty()) page[kExtraMaps[m].first]["bufferView"] = document.addView(std::move(map));
        }
    }
    if (!withFallback) return {};

    // Gutters are made for bilinear reads of the top level, so there are no mipmaps.
    constexpr int kLinear = 9729, kClampToEdge = 33071;
    const uint32_t sampler = document.add(
        "samplers", {{"magFilter", kLinear}, {"minFilter", kLinear}, {"wrapS", kClampToEdge}, {"wrapT", kClampToEdge}});
    document.declareExtension(kMozLightmap);
    std::vector<Fallback> fallbacks;
    for (EncodedPage& page : encoded) {
        const uint32_t image = document.add("images", {{"name", fmt::format("lightmap_{}", fallbacks.size())},
                                                       {"mimeType", "image/png"},
                                                       {"bufferView", document.addView(std::move(page.ldr.bytes))}});
        fallbacks.push_back({document.add("textures", {{"source", image}, {"sampler", sampler}}), page.ldr.scale});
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
    Json& own = material["extensions"][kKilnLighting] = {{"texCoord", use.uvSet}};
    if (use.page == kNone) return material;
    own["page"] = use.page;
    const Fallback& fallback = fallbacks[use.page];
    const float intensity = fallback.intensity / (Field(material).extension("KHR_materials_unlit") ? kPi : 1);
    material["extensions"][kMozLightmap] = {
        {"index", fallback.texture}, {"texCoord", use.uvSet}, {"intensity", intensity}};
    return material;
}

// A material keeps its index for its first use, which is a double-sided one if there is any.
void writeMaterials(GltfDocument& document, std::vector<LitPrimitive> lit, std::span<const Fallback> fallbacks) {
    std::set<uint64_t> taken = materialsUsedWithoutLightmap(document, lit);
    std::ranges::stable_sort(lit, {}, &LitPrimitive::sides);
    std::map<std::tuple<uint64_t, uint32_t, uint32_t, Sides>, uint32_t> written;
    for (const LitPrimitive& use : lit) {
        for (Json* holder : materialHolders(document.json["meshes"][use.mesh]["primitives"][use.primitive])) {
            const uint64_t source = Field(*holder)["material"].whole(kNone);
            const auto [entry, added] = written.try_emplace({source, use.page, use.uvSet, use.sides});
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

void writeLights(GltfDocument& document, const Scene& scene, Json& extension) {
    for (const Light& light : scene.lights) {
        if (light.object != kNone) {
            Json& own = document.json["nodes"][light.object]["extensions"][kKilnLighting];
            own["lightMode"] = namesOf(light.mode).at(size_t(light.mode));
            if (!light.group.empty()) own["lightGroup"] = light.group;
        } else if (light.type == LightType::Sun) {
            extension["suns"].push_back(
                {{"towards", arrayOf(-light.direction)}, {"lux", arrayOf(light.intensity)}, {"radius", light.radius}});
            if (!light.group.empty()) extension["suns"].back()["group"] = light.group;
        }
    }
    if (largest(scene.sky.radianceNits) <= 0) return;
    extension["sky"]["radiance"] = arrayOf(scene.sky.radianceNits);
    if (scene.sky.picture)
        extension["sky"]["picture"] = storeHdr(document, toKtx2(reduceSkyPicture(*scene.sky.picture)));
}

}  // namespace

Json plainMaterial() { return {{"pbrMetallicRoughness", {{"metallicFactor", 0}}}}; }

void writeLighting(GltfDocument& document, const Scene& scene, const BakedLighting& lighting) {
    Json extension{{"version", kFormatVersion},
                   {"settings", settingsToJson(lighting.settings)},
                   {"pageSize", lighting.layout.pageSize},
                   {"texelsPerMetre", lighting.layout.texelsPerMetre}};
    if (lighting.exposure > 0) extension["exposure"] = lighting.exposure;
    std::vector<LitPrimitive> lit;
    std::vector<EncodedPage> pages;
    parallelInvoke(
        [&] {
            if (!lighting.reflections.empty())
                extension["reflections"] = storeReflections(document, scene, lighting.reflections);
            lit = writeLightmapUvs(document, scene, lighting.layout, lighting.settings.atlas.keepUvs);
        },
        [&] { pages = encodePages(lighting); });
    writeMaterials(document, std::move(lit), writePages(document, std::move(pages), hasFallback(lighting), extension));
    if (!lighting.probes.empty()) extension["probes"] = storeProbes(document, lighting.probes);
    if (!document.tagRules.empty()) extension["tags"] = document.tagRules;
    if (!lighting.groups.empty()) extension["groups"] = lighting.groups;
    if (!lighting.fires.empty()) extension["fires"] = storeFires(scene.fires, lighting.fires);
    writeLights(document, scene, extension);
    for (const auto& [light, channel] : lighting.shadowMaskChannels) {
        const uint32_t node = scene.lights[light].object;
        if (node != kNone) document.json["nodes"][node]["extensions"][kKilnLighting]["shadowMaskChannel"] = channel;
    }
    const std::map<uint32_t, uint64_t> hashes = contentHashes(scene);
    extension["provenance"] = storeProvenance(document, lighting, hashes);
    for (const auto& [node, hash] : hashes) {
        if (node >= document.json["nodes"].size()) refuse("a fire has the id {}, which is no node of the file", node);
        document.json["nodes"][node]["extensions"][kKilnLighting]["hash"] = fmt::format("{:016x}", hash);
    }
    document.json["extensions"][kKilnLighting] = std::move(extension);
    document.declareExtension(kKilnLighting);
}

}  // namespace kiln
