#include "kiln/io/lighting/lighting.hpp"

#include "kiln/baked/encoding.hpp"
#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/image/ktx2.hpp"
#include "kiln/io/lighting/sections.hpp"
#include "kiln/io/scene/fire_storage.hpp"
#include "kiln/io/scene/scene_reader.hpp"
#include "kiln/kernel/groups.h"

namespace kiln {
namespace {

Image<vec3> readHdr(const GltfDocument& document, const Field& stored) {
    Image<uint32_t> image = stored.valueOrReject(decodeKtx2(document.view(stored["bufferView"]), Ktx2Format::Rgb9e5));
    if (!(stored["scale"].number() > 0)) stored["scale"].reject("expected a positive number");
    return decodeHdr({std::move(image), float(stored["scale"].number())});
}

std::optional<ReceiverLayout> readReceiver(const GltfDocument& document, const Instance& instance) {
    const Field root = document.root(), material = primitiveOf(document, instance.id)["material"];
    if (!material) return std::nullopt;
    const Field use = material.follow(root["materials"]).extension(kKilnLighting);
    if (!use) return std::nullopt;
    const Mesh& mesh = *instance.mesh;
    const auto set = uint32_t(use["texCoord"].whole());
    if (!mesh.hasUvSet(set)) use.reject("mesh '{}' has no TEXCOORD_{}", mesh.name, set);

    CutMesh whole{sequentialIndices(mesh.positions.size()), mesh.indices};
    const Field rectangle = root["nodes"].at(instance.id.object).extension(kKilnLighting)["rectangle"];
    const auto page = uint16_t((rectangle ? rectangle : use)["page"].indexInto(root.extension(kKilnLighting)["pages"]));
    const vec2 offset = rectangle["offset"].vector(dvec2(0)), scale = rectangle["scale"].vector(dvec2(1));
    std::vector<vec2> uvs = mesh.uvSets[set];
    for (vec2& uv : uvs) uv = glm::clamp(uv * scale + offset, 0.0f, 1.0f);
    return ReceiverLayout{0, std::make_shared<CutMesh>(std::move(whole)), std::move(uvs),
                          std::vector(mesh.triangleCount(), page)};
}

LightmapPage readPage(const GltfDocument& document, const Field& stored, int size, size_t groups) {
    const auto checkSize = [size](const Field& place, const auto& image) {
        if (image.width != size || image.height != size)
            place.reject("it is {}x{}, but the page size is {}", image.width, image.height, size);
    };
    LightmapPage page{readHdr(document, stored["irradiance"])};
    checkSize(stored, page.irradianceLux);
    if (stored["groups"].size() != groups) stored["groups"].reject("expected one for each of {} light groups", groups);
    for (const Field& group : stored["groups"].items())
        checkSize(group, page.groupLux.emplace_back(readHdr(document, group)));
    for (const auto& [name, map] : kExtraMaps) {
        if (!stored[name]) continue;
        page.*map = stored[name].valueOrReject(decodeKtx2(document.view(stored[name]["bufferView"])));
        checkSize(stored[name], page.*map);
    }
    return page;
}

void readLights(const GltfDocument& document, const Field& extension, Scene& scene, BakedLighting& lighting) {
    for (uint32_t i = 0; i < scene.lights.size(); ++i) {
        const Field own = document.root()["nodes"].at(scene.lights[i].object).extension(kKilnLighting);
        if (own["lightMode"]) scene.lights[i].mode = LightMode(own["lightMode"].choice(namesOf(LightMode())));
        scene.lights[i].group = own["lightGroup"].text(scene.lights[i].group);
        if (!own["shadowMaskChannel"]) continue;
        if (own["shadowMaskChannel"].whole() > 3) own["shadowMaskChannel"].reject("expected 0 to 3");
        lighting.shadowMaskChannels[i] = uint32_t(own["shadowMaskChannel"].whole());
    }
    for (const Field& sun : extension["suns"].items()) {
        scene.lights.push_back({.name = "sun",
                                .type = LightType::Sun,
                                .group = sun["group"].text(""),
                                .direction = unitOr(-sun["towards"].vector(dvec3(0)), vec3(0, -1, 0)),
                                .intensity = sun["lux"].vector(dvec3(0)),
                                .radius = float(sun["radius"].number(0))});
    }
    scene.sky.radianceNits = extension["sky"]["radiance"].vector(dvec3(0));
    if (const Field picture = extension["sky"]["picture"]) {
        scene.sky.picture = std::make_shared<const Image<vec3>>(readHdr(document, picture));
    }
}

}  // namespace

bool hasLighting(const GltfDocument& document) {
    const Field extension = document.root().extension(kKilnLighting);
    if (!extension) return false;
    const uint64_t version = extension["version"].whole();
    if (version < 1 || version > kFormatVersion) {
        extension["version"].reject("this Kiln reads versions up to {}, and the file has {}", kFormatVersion, version);
    }
    return true;
}

BakedLighting readLighting(const GltfDocument& document, Scene& scene) {
    const Field extension = document.root().extension(kKilnLighting);
    BakedLighting lighting{settingsFromJson(extension["settings"])};
    LightmapLayout& layout = lighting.layout;
    if (extension["pageSize"].whole() > kMaxImageSide)
        extension["pageSize"].reject("the limit is {} texels a side", kMaxImageSide);
    layout.pageSize = int(extension["pageSize"].whole());
    layout.pageCount = uint32_t(extension["pages"].size());
    layout.texelsPerMetre = float(extension["texelsPerMetre"].number());
    if (extension["groups"].size() > kernel::kMaxGroups)
        extension["groups"].reject("expected at most {}", kernel::kMaxGroups);
    for (const Field& name : extension["groups"].items()) lighting.groups.push_back(name.text());
    lighting.fires = readBakedFires(document, extension["fires"], scene.fires);
    for (const Field& page : extension["pages"].items())
        lighting.pages.push_back(readPage(document, page, layout.pageSize, lighting.groups.size()));
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
        if (auto receiver = readReceiver(document, scene.instances[i])) {
            receiver->instance = i;
            layout.receivers.push_back(std::move(*receiver));
        }
    }
    if (extension["probes"])
        lighting.probes = readProbes(document, extension["probes"], lighting.groups.size(), !lighting.fires.empty());
    if (extension["reflections"])
        lighting.reflections =
            readReflections(document, extension["reflections"], lighting.groups.size(), lighting.probes.probes.size());
    lighting.exposure = float(extension["exposure"].number(0));
    if (!(lighting.exposure >= 0) || std::isinf(lighting.exposure))
        extension["exposure"].reject("expected a positive number");
    readLights(document, extension, scene, lighting);
    readProvenance(document, extension["provenance"], lighting);
    return lighting;
}

}  // namespace kiln
