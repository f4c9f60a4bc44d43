#include "kiln/io/lighting/lighting.hpp"

#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/lighting/receiving_nodes.hpp"
#include "kiln/io/lighting/sections.hpp"
#include "kiln/io/scene/fire_storage.hpp"
#include "kiln/io/scene/scene_reader.hpp"
#include "kiln/kernel/groups.h"

namespace kiln {
namespace {

std::vector<ReceiverLayout> readReceivers(const GltfDocument& document, const Scene& scene) {
    const Field root = document.root();
    std::vector<ReceiverLayout> receivers;
    std::map<const Mesh*, std::shared_ptr<const CutMesh>> cuts;
    std::map<uint32_t, std::vector<vec4>> rectanglesOfNode;
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
        const Instance& instance = scene.instances[i];
        const Field material = primitiveOf(document, instance.id)["material"],
                    node = root["nodes"].at(instance.id.object);
        const Field use = material ? material.follow(root["materials"]).extension(kKilnLighting) : material;
        if (!use) continue;
        const Mesh& mesh = *instance.mesh;
        const auto set = uint32_t(use["texCoord"].whole());
        if (!mesh.hasUvSet(set)) use.reject("mesh '{}' has no TEXCOORD_{}", mesh.name, set);

        const Field own = node.extension(kKilnLighting)["rectangle"];
        const auto page = uint16_t((own ? own : use)["page"].indexInto(root.extension(kKilnLighting)["pages"]));
        std::vector<vec4>& rectangles = rectanglesOfNode[instance.id.object];
        if (rectangles.empty()) rectangles = readRectangles(document, node);
        const vec4 rectangle = rectangles[instance.copy < rectangles.size() ? instance.copy : 0];
        std::vector<vec2> uvs = mesh.uvSets[set];
        for (vec2& uv : uvs) uv = glm::clamp(uv * vec2(rectangle.z, rectangle.w) + vec2(rectangle), 0.0f, 1.0f);
        std::shared_ptr<const CutMesh>& cut = cuts[&mesh];
        if (!cut)
            cut = std::make_shared<const CutMesh>(CutMesh{sequentialIndices(mesh.positions.size()), mesh.indices});
        receivers.push_back({i, cut, std::move(uvs), std::vector(mesh.triangleCount(), page)});
    }
    return receivers;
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
        scene.sky.picture = std::make_shared<const Image<vec3>>(readHdrImage(document, picture));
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
    layout.receivers = readReceivers(document, scene);
    if (extension["probes"])
        lighting.probes = readProbes(document, extension["probes"], lighting.groups.size(), !lighting.fires.empty());
    if (extension["reflections"])
        lighting.reflections =
            readReflections(document, extension["reflections"], lighting.groups.size(), lighting.probes.probes.size());
    lighting.exposure = float(extension["exposure"].number(0));
    if (!(lighting.exposure >= 0) || std::isinf(lighting.exposure))
        extension["exposure"].reject("expected a positive number");
    readProvenance(document, extension["provenance"], scene, lighting);
    readLights(document, extension, scene, lighting);
    return lighting;
}

}  // namespace kiln
