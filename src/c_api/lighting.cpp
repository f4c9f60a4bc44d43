// Loading, saving and reading baked light.
#include <glm/gtc/type_ptr.hpp>

#include "edge.hpp"
#include "handles.hpp"
#include "kiln/atlas/lookup.hpp"
#include "kiln/io/compress/geometry_compression.hpp"
#include "kiln/io/gltf/container_writer.hpp"
#include "kiln/io/gltf_steps.hpp"

using namespace kiln;
using namespace kiln::c;

namespace {

const uint8_t* bytesOrNull(const Image<Rgba8>& image) { return image.empty() ? nullptr : &image.pixels[0].r; }

const ProbeGrid& probesOf(const KilnLighting& baked) {
    if (baked.lighting.probes.empty()) refuse(ErrorKind::NotFound, "no probes were baked");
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

KilnLighting* lightingOf(GltfDocument document, const std::filesystem::path& file) {
    GltfContents contents = aboutFile(file, [&] { return contentsOf(document); });
    if (!contents.lighting) refuse(ErrorKind::NotFound, "{} is not baked", file.empty() ? "the file" : file.string());
    return new KilnLighting(
        {std::move(contents.scene), std::make_shared<const GltfDocument>(std::move(document)), {}, file},
        {std::move(*contents.lighting)}, true);
}

const ReceiverLayout& receiverAt(const KilnLighting* lighting, uint32_t index) {
    const std::vector<ReceiverLayout>& receivers = needed(lighting, "lighting").lighting.layout.receivers;
    require(index < receivers.size(), "receiver {} but only {}", index, receivers.size());
    return receivers[index];
}

}  // namespace

KilnLighting::KilnLighting(BakeInput from, BakeOutcome baked, bool inDocument)
    : input(std::move(from)),
      outcome(std::move(baked)),
      isInDocument(inDocument),
      probeRecords(packAll(lighting.probes)) {
    packRecords(lighting.reflections, dvec3(0), std::vector(lighting.groups.size() + 1, vec3(1)), reflectionRecords);
    for (uint32_t g = 0; g < lighting.groups.size(); ++g) {
        groupProbeRecords.push_back(packAll(lighting.probes, g));
        groupPages.emplace_back();
        for (const LightmapPage& page : lighting.pages) groupPages[g].push_back(&page.groupLux.at(g).pixels[0].r);
    }
    for (const ReceiverLayout& receiver : lighting.layout.receivers) {
        const auto [entry, added] = verticesOfCut.try_emplace(receiver.cut.get());
        const Subdivision* parts = receiver.subdivision.get();
        for (size_t v = 0; added && v < receiver.uvs.size(); ++v) {
            const uint32_t source = receiver.cut->sourceVertices[v];
            const BlendedVertex vertex = parts && source >= parts->sourceVertexCount
                                             ? parts->addedVertices[source - parts->sourceVertexCount]
                                             : BlendedVertex{{source, source, source}};
            entry->second.corners.push_back(vertex.corners);
            entry->second.weights.push_back(vertex.weights);
            entry->second.onBack.push_back(uint8_t(vertex.onBack));
        }
    }
}

GltfDocument KilnLighting::document() const {
    return onDocument([&] {
        if (!isInDocument) return withLighting(input, lighting, writing);
        GltfDocument loaded = *input.document;
        compressGeometry(loaded);
        return loaded;
    });
}

KilnStatus kilnSetSaveFlags(KilnLighting* lighting, uint32_t flags) {
    return guard([&] {
        KilnLighting& baked = needed(lighting, "lighting");
        require(flags < 2 * KILN_SAVE_OMIT_SKY, "flags is not a set of KILN_SAVE_ flags");
        require(flags == 0 || !baked.isInDocument, "a lighting that was loaded is saved as it is");
        baked.writing = {(flags & KILN_SAVE_COMPRESS) != 0, (flags & KILN_SAVE_UNLIT) != 0,
                         (flags & KILN_SAVE_OMIT_SKY) != 0};
    });
}

KilnStatus kilnLoadLighting(const char* path, uint32_t flags, KilnLighting** lighting) {
    return guard([&] {
        KilnLighting*& loaded = needed(lighting, "lighting");
        loaded = lightingOf(openDocument(pathOf(path), readOptionsOf(flags)), pathOf(path));
    });
}

KilnStatus kilnLoadLightingFromMemory(const void* bytes, size_t size, const char* folder, KilnLighting** lighting) {
    return guard([&] {
        KilnLighting*& loaded = needed(lighting, "lighting");
        loaded = lightingOf(parseBytes(bytes, size, folder), {});
    });
}

KilnStatus kilnSave(const KilnLighting* lighting, const char* path) {
    return guard([&] {
        const KilnLighting& baked = needed(lighting, "lighting");
        checkOutput(pathOf(path), baked.input, baked.writing).value();
        writeDocument(baked.document(), pathOf(path));
    });
}

KilnStatus kilnSaveToMemory(const KilnLighting* lighting, void (*write)(void*, const void*, size_t), void* user) {
    return guard([&] {
        require(write != nullptr, "write is null");
        const Bytes file = encodeGlb(needed(lighting, "lighting").document());
        write(user, file.data(), file.size());
    });
}

void kilnFreeLighting(KilnLighting* lighting) { delete lighting; }

KilnStatus kilnGetLightingInfo(const KilnLighting* lighting, KilnLightingInfo* info) {
    return guard([&] {
        const LightmapLayout& layout = needed(lighting, "lighting").lighting.layout;
        giveStruct({.pageCount = layout.pageCount,
                    .pageSize = uint32_t(layout.pageSize),
                    .receiverCount = uint32_t(layout.receivers.size()),
                    .texelsPerMetre = layout.texelsPerMetre,
                    .groupCount = uint32_t(lighting->lighting.groups.size()),
                    .fireCount = uint32_t(lighting->lighting.fires.size()),
                    .fireNodes = lighting->lighting.fires.data(),
                    .keptTexels = float(lighting->outcome.keptTexels),
                    .keptProbes = float(lighting->outcome.keptProbes),
                    .resumedRays = lighting->outcome.resumedRays,
                    .exposure = lighting->lighting.exposure},
                   info, "info");
    });
}

KilnStatus kilnGetPage(const KilnLighting* lighting, uint32_t index, KilnPage* page) {
    return guard([&] {
        const std::vector<LightmapPage>& pages = needed(lighting, "lighting").lighting.pages;
        require(index < pages.size(), "page {} but only {}", index, pages.size());
        giveStruct({.lux = &pages[index].irradianceLux.pixels[0].r,
                    .direction = bytesOrNull(pages[index].direction),
                    .occlusion = bytesOrNull(pages[index].occlusion),
                    .shadowMask = bytesOrNull(pages[index].shadowMask),
                    .fireShares = bytesOrNull(pages[index].fireShares),
                    .fireNumbers = bytesOrNull(pages[index].fireNumbers),
                    .specular = bytesOrNull(pages[index].specular),
                    .moreHighlights = bytesOrNull(pages[index].moreHighlights)},
                   page, "page");
    });
}

KilnStatus kilnGetReceiver(const KilnLighting* lighting, uint32_t index, KilnReceiver* receiver) {
    return guard([&] {
        const ReceiverLayout& found = receiverAt(lighting, index);
        const InstanceId id = lighting->input.scene.instances[found.instance].id;
        require(!found.subdivision,
                "receiver {} has new triangles: read it with kilnGetSurface, or bake with KILN_BAKE_KEEP_TRIANGLES",
                index);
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

KilnStatus kilnGetSurface(const KilnLighting* lighting, uint32_t receiver, KilnSurface* surface) {
    return guard([&] {
        const ReceiverLayout& found = receiverAt(lighting, receiver);
        const InstanceId id = lighting->input.scene.instances[found.instance].id;
        const KilnLighting::Vertices& vertices = lighting->verticesOfCut.at(found.cut.get());
        giveStruct({.node = id.object + 1,
                    .primitive = id.part,
                    .vertexCount = uint32_t(found.uvs.size()),
                    .triangleCount = uint32_t(found.pages.size()),
                    .corners = vertices.corners[0].data(),
                    .weights = &vertices.weights[0].x,
                    .onBack = vertices.onBack.data(),
                    .uvs = &found.uvs[0].x,
                    .indices = found.cut->indices.data(),
                    .pages = found.pages.data(),
                    .firstOneSided = found.subdivision ? found.subdivision->firstOneSided : found.pages.size()},
                   surface, "surface");
    });
}

KilnStatus kilnGetGroup(const KilnLighting* lighting, uint32_t index, KilnGroup* group) {
    return guard([&] {
        const std::vector<std::string>& names = needed(lighting, "lighting").lighting.groups;
        require(index < names.size(), "group {} but only {}", index, names.size());
        const std::vector<PackedProbe>& records = lighting->groupProbeRecords[index];
        giveStruct({.name = names[index].c_str(),
                    .lux = lighting->groupPages[index].data(),
                    .probeRecords = records.empty() ? nullptr : &records[0][0].x},
                   group, "group");
    });
}

KilnStatus kilnGetShadowMaskChannel(const KilnLighting* lighting, KilnId node, uint32_t* channel) {
    return guard([&] {
        uint32_t& found = needed(channel, "channel");
        for (const auto& [light, its] : needed(lighting, "lighting").lighting.shadowMaskChannels) {
            if (lighting->input.scene.lights[light].object + 1 == node) return void(found = its);
        }
        refuse(ErrorKind::NotFound, "node {} has no shadow mask", node);
    });
}

KilnStatus kilnGetProbes(const KilnLighting* lighting, KilnProbes* probes) {
    return guard([&] {
        const ProbeGrid& grid = probesOf(needed(lighting, "lighting"));
        const glm::uvec3 counts = grid.counts;
        giveStruct({.corner = {grid.corner.x, grid.corner.y, grid.corner.z},
                    .spacingMetres = grid.spacingMetres,
                    .counts = {counts.x, counts.y, counts.z},
                    .records = &lighting->probeRecords[0][0].x,
                    .visibility = bytesOrNull(grid.visibility),
                    .visibilityWidth = uint32_t(grid.visibility.width),
                    .visibilityHeight = uint32_t(grid.visibility.height),
                    .fires = grid.fires.empty() ? nullptr : &grid.fires[0].shares.r,
                    .probeCount = uint32_t(grid.probes.size()),
                    .treeLength = uint32_t(grid.tree.size()),
                    .tree = grid.tree.empty() ? nullptr : grid.tree.data()},
                   probes, "probes");
    });
}

KilnStatus kilnGetReflections(const KilnLighting* lighting, KilnReflections* reflections) {
    return guard([&] {
        const BakedReflections& baked = needed(lighting, "lighting").lighting.reflections;
        if (baked.empty()) refuse(ErrorKind::NotFound, "no reflections were baked");
        giveStruct({.side = uint32_t(baked.side),
                    .probeCount = uint32_t(baked.probes.size()),
                    .lightCount = uint32_t(baked.lights.size()),
                    .atlasWidth = uint32_t(baked.atlas.width),
                    .atlasHeight = uint32_t(baked.atlas.height),
                    .atlas = baked.atlas.pixels.data(),
                    .records = lighting->reflectionRecords.empty() ? nullptr : &lighting->reflectionRecords[0].x,
                    .ofLightProbes = baked.ofLightProbes.empty() ? nullptr : baked.ofLightProbes.data()},
                   reflections, "reflections");
    });
}

KilnStatus kilnSampleLightmap(const KilnLighting* lighting, const double position[3], const float normal[3],
                              float lux[3]) {
    return sampleWith(lighting, position, normal, lux, [](const KilnLighting& baked, dvec3 point, vec3 facing) {
        const std::optional<vec3> found = lookUpLightmap(baked.input.scene, baked.lighting, point, facing);
        if (!found) refuse(ErrorKind::NotFound, "no lightmapped surface faces that way");
        return *found;
    });
}

KilnStatus kilnSampleProbes(const KilnLighting* lighting, const double position[3], const float normal[3],
                            float lux[3]) {
    return sampleWith(lighting, position, normal, lux, [](const KilnLighting& baked, dvec3 point, vec3 facing) {
        return irradiance(sampleProbes(probesOf(baked), point), facing);
    });
}
