// Loading, saving and reading baked light.
#include <glm/gtc/type_ptr.hpp>

#include "edge.hpp"
#include "handles.hpp"
#include "kiln/atlas/lookup.hpp"
#include "kiln/io/container_writer.hpp"
#include "kiln/io/gltf_steps.hpp"

using namespace kiln;
using namespace kiln::c;

namespace {

const uint8_t* bytesOrNull(const Image<Rgba8>& image) { return image.empty() ? nullptr : &image.pixels[0].r; }

const ProbeGrid& probesOf(const KilnLighting& baked) {
    if (baked.lighting.probes.empty()) throw Refusal(KILN_NOT_FOUND, "no probes were baked");
    return baked.lighting.probes;
}

template <class Read>
KilnStatus sampleWith(const KilnLighting* lighting, const double* position, const float* normal, float* lux,
                      Read read) {
    return guard([&] {
        const dvec3 point = glm::make_vec3(&needed(position, "position"));
        const vec3 facing = glm::make_vec3(&needed(normal, "normal"));
        require(isFinite(vec3(point)) && isFinite(facing) && facing != vec3(0),
                "the position must be finite, and the normal must have a direction");
        float& first = needed(lux, "lux");
        const vec3 found = read(needed(lighting, "lighting"), point, unitOr(facing, vec3(0, 1, 0)));
        std::copy_n(&found.r, 3, &first);
    });
}

}  // namespace

KilnStatus kilnLoadLighting(const char* path, uint32_t flags, KilnLighting** lighting) {
    return guard([&] {
        KilnLighting*& loaded = needed(lighting, "lighting");
        const std::filesystem::path file = pathOf(path);
        auto document = std::make_shared<const GltfDocument>(openDocument(file, readOptionsOf(flags)));
        GltfContents contents = aboutFile(file, [&] { return contentsOf(*document); });
        if (!contents.lighting) throw Refusal(KILN_NOT_FOUND, fmt::format("{} is not baked", file.string()));
        loaded = new KilnLighting({std::move(contents.scene), std::move(document), {}, file},
                                  std::move(*contents.lighting), true);
    });
}

KilnStatus kilnSave(const KilnLighting* lighting, const char* path) {
    return guard([&] {
        const KilnLighting& baked = needed(lighting, "lighting");
        if (!baked.isInDocument) return writeBaked(pathOf(path), baked.input, baked.lighting).value();
        checkOutput(pathOf(path), baked.input).value();
        writeDocument(*baked.input.document, pathOf(path));
    });
}

void kilnFreeLighting(KilnLighting* lighting) { delete lighting; }

KilnStatus kilnGetLightingInfo(const KilnLighting* lighting, KilnLightingInfo* info) {
    return guard([&] {
        const LightmapLayout& layout = needed(lighting, "lighting").lighting.layout;
        giveStruct({.pageCount = layout.pageCount,
                    .pageSize = uint32_t(layout.pageSize),
                    .receiverCount = uint32_t(layout.receivers.size()),
                    .texelsPerMetre = layout.texelsPerMetre},
                   info, "info");
    });
}

KilnStatus kilnGetPage(const KilnLighting* lighting, uint32_t index, KilnPage* page) {
    return guard([&] {
        const std::vector<LightmapPage>& pages = needed(lighting, "lighting").lighting.pages;
        require(index < pages.size(), "page {} but only {}", index, pages.size());
        giveStruct({.lux = &pages[index].irradianceLux.pixels[0].r,
                    .direction = bytesOrNull(pages[index].direction),
                    .occlusion = bytesOrNull(pages[index].occlusion)},
                   page, "page");
    });
}

KilnStatus kilnGetReceiver(const KilnLighting* lighting, uint32_t index, KilnReceiver* receiver) {
    return guard([&] {
        const std::vector<ReceiverLayout>& receivers = needed(lighting, "lighting").lighting.layout.receivers;
        require(index < receivers.size(), "receiver {} but only {}", index, receivers.size());
        const ReceiverLayout& found = receivers[index];
        const InstanceId id = lighting->input.scene.instances[found.instance].id;
        giveStruct({.node = id.object + 1,
                    .primitive = id.part,
                    .vertexCount = uint32_t(found.uvs.size()),
                    .triangleCount = uint32_t(found.pages.size()),
                    .sourceVertices = found.cut->sourceVertices.data(),
                    .uvs = &found.uvs[0].x,
                    .indices = found.cut->indices.data(),
                    .pages = found.pages.data()},
                   receiver, "receiver");
    });
}

KilnStatus kilnGetProbes(const KilnLighting* lighting, KilnProbes* probes) {
    return guard([&] {
        const ProbeGrid& grid = probesOf(needed(lighting, "lighting"));
        const glm::uvec3 counts = grid.counts;
        giveStruct({.corner = {grid.corner.x, grid.corner.y, grid.corner.z},
                    .spacingMetres = grid.spacingMetres,
                    .counts = {counts.x, counts.y, counts.z},
                    .records = &lighting->probeRecords[0][0].x},
                   probes, "probes");
    });
}

KilnStatus kilnSampleLightmap(const KilnLighting* lighting, const double position[3], const float normal[3],
                              float lux[3]) {
    return sampleWith(lighting, position, normal, lux, [](const KilnLighting& baked, dvec3 point, vec3 facing) {
        const std::optional<vec3> found = lookUpLightmap(baked.input.scene, baked.lighting, point, facing);
        if (!found) throw Refusal(KILN_NOT_FOUND, "no lightmapped surface faces that way");
        return *found;
    });
}

KilnStatus kilnSampleProbes(const KilnLighting* lighting, const double position[3], const float normal[3],
                            float lux[3]) {
    return sampleWith(lighting, position, normal, lux, [](const KilnLighting& baked, dvec3 point, vec3 facing) {
        return irradiance(sampleProbes(probesOf(baked), point), facing);
    });
}
