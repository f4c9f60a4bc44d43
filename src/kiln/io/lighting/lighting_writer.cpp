#include "kiln/io/lighting/lighting.hpp"

#include "kiln/core/parallel.hpp"
#include "kiln/io/lighting/material_writer.hpp"
#include "kiln/io/scene/fire_storage.hpp"
#include "kiln/scene/sky_picture.hpp"

namespace kiln {
namespace {

Json arrayOf(vec3 v) { return {v.x, v.y, v.z}; }

// The light is already baked, so the picture need only look the same.
Json storeSky(GltfDocument& document, const Sky& sky, bool omitPicture) {
    constexpr float kStepsPerStop = 64;
    if (!sky.picture || omitPicture)
        return {{"radiance", arrayOf(sky.radianceNits * (sky.picture ? meanOfSky(*sky.picture) : vec3(1)))}};
    return {
        {"radiance", arrayOf(sky.radianceNits)},
        {"picture", store(document, encodeHdrImage(smallestLikenessOfSky(*sky.picture), HdrPrecision{kStepsPerStop}))}};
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
}

}  // namespace

Json plainMaterial() { return {{"pbrMetallicRoughness", {{"metallicFactor", 0}}}}; }

void writeLighting(GltfDocument& document, const Scene& scene, const BakedLighting& lighting,
                   const WriteOptions& options) {
    const AtlasSettings& atlas = lighting.settings.atlas;
    const bool compress = options.compress;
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
                extension["reflections"] = storeReflections(document, scene, lighting, compress);
            lit = writeLightmapUvs(document, scene, lighting.layout,
                                   {atlas.keepUvs, atlas.shareMeshes || compress, !compress && !document.meshopt});
        },
        [&] { pages = encodePages(scene, lighting, compress); });
    extension["pages"] = storePages(document, pages);
    writeMaterials(document, std::move(lit), pages);
    if (!lighting.probes.empty()) extension["probes"] = storeProbes(document, lighting.probes, compress);
    if (largest(scene.sky.radianceNits) > 0) extension["sky"] = storeSky(document, scene.sky, options.omitSky);
    if (!document.tagRules.empty()) extension["tags"] = document.tagRules;
    if (!lighting.groups.empty()) extension["groups"] = lighting.groups;
    if (!lighting.fires.empty()) extension["fires"] = storeFires(scene.fires, lighting.fires);
    writeLights(document, scene, extension);
    for (const auto& [light, channel] : lighting.shadowMaskChannels) {
        const uint32_t node = scene.lights[light].object;
        if (node != kNone) document.json["nodes"][node]["extensions"][kKilnLighting]["shadowMaskChannel"] = channel;
    }
    for (const Fire& fire : scene.fires) {
        if (fire.id >= document.json["nodes"].size())
            refuse("a fire has the id {}, which is no node of the file", fire.id);
    }
    if (!compress) extension["provenance"] = storeProvenance(document, scene, lighting);
    if (Json& extras = document.json["asset"]["extras"]; extras.is_null() || extras.is_object())
        extras[kBakedMark] = true;
    document.json["extensions"][kKilnLighting] = std::move(extension);
    document.declareExtension(kKilnLighting);
}

}  // namespace kiln
