#include "kiln/render/baked_textures.hpp"

#include "kiln/baked/encoding.hpp"
#include "kiln/core/disjoint_sets.hpp"
#include "kiln/kernel/random.h"

namespace kiln {
namespace {

using namespace kernel;

// A chart is a set of triangles that share vertices.
std::vector<LightmapVertex> lightmapVerticesOf(const ReceiverLayout& receiver) {
    const CutMesh& cut = *receiver.cut;
    DisjointSets charts(cut.sourceVertices.size());
    for (size_t corner = 0; corner < cut.indices.size(); ++corner)
        charts.join(cut.indices[corner], cut.indices[corner / 3 * 3]);
    std::vector<LightmapVertex> lit(cut.sourceVertices.size());
    for (size_t corner = 0; corner < cut.indices.size(); ++corner) {
        const uint32_t v = cut.indices[corner], chart = combineKeys(receiver.instance, charts.find(v)) & 0x7fff0000u;
        lit[v] = {cut.sourceVertices[v], receiver.uvs[v], chart | receiver.pages[corner / 3]};
    }
    return lit;
}

}  // namespace

void BakedTextures::set(const Scene& scene, std::shared_ptr<const BakedLighting> lighting) {
    lighting_ = std::move(lighting);
    receivers_.clear();
    ++version_;
    fireIndices_.clear();
    for (uint32_t n = 0; lighting_ && n < lighting_->fires.size(); ++n) fireIndices_[lighting_->fires[n]] = n;
    std::map<std::pair<const Mesh*, const Subdivision*>, std::shared_ptr<const Mesh>> drawnMeshes;
    std::map<const Material*, std::shared_ptr<const Material>> oneSidedMaterials;
    for (uint32_t r = 0; lighting_ && r < lighting_->layout.receivers.size(); ++r) {
        const ReceiverLayout& receiver = lighting_->layout.receivers[r];
        if (receiver.instance >= scene.instances.size()) continue;
        const Instance& instance = scene.instances[receiver.instance];
        const Subdivision* subdivision = receiver.subdivision.get();
        if (subdivision && subdivision->sourceVertexCount != instance.mesh->positions.size()) continue;
        std::shared_ptr<const Mesh>& drawn = drawnMeshes[{instance.mesh.get(), subdivision}];
        if (!drawn) drawn = receiver.meshFrom(instance.mesh);
        const auto isOfMesh = [&](uint32_t vertex) { return vertex < drawn->positions.size(); };
        if (receiver.cut->indices.size() != drawn->indices.size() ||
            !std::ranges::all_of(receiver.cut->sourceVertices, isOfMesh))
            continue;
        const auto firstOneSided = subdivision ? subdivision->firstOneSided : uint32_t(drawn->triangleCount());
        std::shared_ptr<const Material>& oneSided = oneSidedMaterials[instance.material.get()];
        if (!oneSided && instance.material && firstOneSided < drawn->triangleCount()) {
            Material copy = *instance.material;
            copy.doubleSided = false;
            oneSided = std::make_shared<const Material>(std::move(copy));
        }
        receivers_[instance.id] = {instance.mesh, drawn, oneSided, firstOneSided, r};
    }
}

void BakedTextures::flush() {
    if (uploaded_ == version_) return;
    const BakedLighting none;
    for (gpu::DeviceImage* image : {&lightmaps, &extraMaps, &probeVisibility, &reflections}) uploader_.retire(*image);
    uploadReceivers();
    const BakedLighting& lighting = lighting_ ? *lighting_ : none;
    uploadPages(lighting);
    uploadProbes(lighting.probes, lighting.reflections.ofLightProbes);
    uploadReflections(lighting.reflections);
    uploaded_ = version_;
}

const BakedTextures::Receiver* BakedTextures::receiverOf(InstanceId id, const Mesh& mesh) const {
    const auto found = receivers_.find(id);
    return found != receivers_.end() && found->second.mesh.get() == &mesh ? &found->second : nullptr;
}

uint32_t BakedTextures::indexOfFire(uint32_t id) const {
    const auto found = fireIndices_.find(id);
    return found == fireIndices_.end() ? kNone : found->second;
}

BakedRecord BakedTextures::record(dvec3 origin) const {
    BakedRecord placed = record_;
    if (lighting_) placed.firstProbe = lighting_->probes.corner + 0.5 * lighting_->probes.spacingMetres - origin;
    return placed;
}

void BakedTextures::uploadReceivers() {
    lightmapVertices.clear();
    indices.clear();
    std::map<const CutMesh*, uint32_t> firstIndices;
    for (auto& [id, receiver] : receivers_) {
        const ReceiverLayout& layout = lighting_->layout.receivers[receiver.number];
        if (!firstIndices.contains(layout.cut.get()))
            firstIndices[layout.cut.get()] = indices.append(layout.cut->indices);
        receiver.firstIndex = firstIndices[layout.cut.get()];
        receiver.firstLightmapVertex = lightmapVertices.append(lightmapVerticesOf(layout));
    }
}

// When there are light groups, only the groups' pages are uploaded, and the shader sums them.
void BakedTextures::uploadPages(const BakedLighting& lighting) {
    const auto pages = record_.pageCount = uint32_t(lighting.pages.size());
    const auto fireGroup = std::ranges::find(lighting.groups, kFireGroup);
    record_.groupCount = std::max(uint32_t(lighting.groups.size()), 1u);
    record_.fireGroup = lighting.fires.empty() ? kNone : uint32_t(fireGroup - lighting.groups.begin());
    if (record_.groupCount > kMaxGroups) refuse("{} light groups, and the limit is {}", record_.groupCount, kMaxGroups);
    gpu::ImageShape shape{.format = VK_FORMAT_E5B9G9R9_UFLOAT_PACK32,
                          .size = ivec2(std::max(lighting.layout.pageSize, 1)),
                          .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                          .layers = std::max(pages * record_.groupCount, 1u)};
    lightmaps = uploader_.makeImage(shape, "lightmaps");
    record_.luxScale = 0;
    for (const LightmapPage& page : lighting.pages)
        record_.luxScale = std::max(record_.luxScale, hdrScaleOf(page.irradianceLux));
    for (uint32_t layer = 0; layer < pages * record_.groupCount; ++layer) {
        const LightmapPage& page = lighting.pages[layer % pages];
        const Image<vec3>& lux = lighting.groups.empty() ? page.irradianceLux : page.groupLux.at(layer / pages);
        uploader_.write(lightmaps, layer, bytesOf(encodeHdr(lux, record_.luxScale).image.pixels));
    }

    std::vector<const Image<Rgba8>*> layers;
    const std::array firsts{&record_.firstDirection,     &record_.firstOcclusion,   &record_.firstMask,
                            &record_.firstFireShares,    &record_.firstFireNumbers, &record_.firstSpecular,
                            &record_.firstMoreHighlights};
    for (size_t kind = 0; kind < kExtraMaps.size(); ++kind) {
        const auto map = kExtraMaps[kind].second;
        const bool baked = pages > 0 && std::ranges::none_of(lighting.pages, &Image<Rgba8>::empty, map);
        *firsts.at(kind) = baked ? uint32_t(layers.size()) : kNone;
        for (uint32_t p = 0; baked && p < pages; ++p) layers.push_back(&(lighting.pages[p].*map));
    }
    shape.format = VK_FORMAT_R8G8B8A8_UNORM;
    shape.layers = std::max(uint32_t(layers.size()), 1u);
    if (layers.empty()) shape.size = ivec2(1);
    extraMaps = uploader_.makeImage(shape, "extra maps");
    for (uint32_t i = 0; i < layers.size(); ++i) uploader_.write(extraMaps, i, bytesOf(layers[i]->pixels));
}

void BakedTextures::uploadReflections(const BakedReflections& baked) {
    reflections = uploader_.makeImage(
        {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, glm::max(ivec2(baked.atlas.width, baked.atlas.height), 1)},
        "baked reflections");
    if (!baked.atlas.empty()) uploader_.write(reflections, 0, bytesOf(baked.atlas.pixels));
    const bool hasMaps =
        record_.firstSpecular != kNone && (record_.firstMoreHighlights != kNone || baked.lights.size() < 2);
    record_.reflectionSide = hasMaps || record_.pageCount == 0 ? uint32_t(baked.side) : 0;
    record_.reflectionProbes = uint32_t(baked.probes.size());
    record_.highlightLights = uint32_t(baked.lights.size());
}

// A probe's fifth w names its reflection probe.
void BakedTextures::uploadProbes(const ProbeGrid& grid, std::span<const uint8_t> reflectionOfProbe) {
    std::vector<PackedProbe> first = packAll(grid, grid.groups.empty() ? kNone : 0);
    for (size_t i = 0; i < std::min(first.size(), reflectionOfProbe.size()); ++i) first[i][4].w = reflectionOfProbe[i];
    probes.assign(first);
    for (uint32_t g = 1; g < grid.groups.size(); ++g) probes.append(packAll(grid, g));
    probeFires.assign(grid.fires);
    probeTree.assign(grid.tree);
    probeVisibility = uploader_.makeImage({.size = glm::max(ivec2(grid.visibility.width, grid.visibility.height), 1)},
                                          "probes' visibility");
    if (!grid.empty()) uploader_.write(probeVisibility, 0, bytesOf(grid.visibility.pixels));
    record_.probeSpacing = grid.empty() ? 0 : grid.spacingMetres;
    record_.probeCounts = grid.counts;
    record_.probeCount = uint32_t(grid.probes.size());
}

}  // namespace kiln
