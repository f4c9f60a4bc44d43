#include "kiln/io/gltf_steps.hpp"

#include <set>

#include "kiln/io/gltf/accessor.hpp"
#include "kiln/io/image/image_codecs.hpp"
#include "kiln/io/image/predictive_codec.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"

namespace kiln {
namespace {

enum Part : size_t {
    kGeometry,
    kTextures,
    kLightmaps,
    kFallback,
    kMaps,
    kLightProbes,
    kReflections,
    kSky,
    kAnimation,
    kOther
};

void claimViews(const Field& holder, Part part, std::vector<Part>& partOfView) {
    if (!holder) return;
    const Json view = holder.isObject() ? holder.json().value("bufferView", Json()) : Json();
    if (view.is_number_integer() && view.get<uint64_t>() < partOfView.size()) partOfView[view.get<size_t>()] = part;
    for (const Json& child : holder.json()) {
        if (child.is_structured()) claimViews(Field(child), part, partOfView);
    }
}

// What nothing else claims is geometry.
std::vector<Part> partsOfViews(const GltfDocument& document) {
    const Field root = document.root(), lighting = root.extension(kKilnLighting);
    std::vector<Part> parts(document.views.size(), kGeometry);
    claimViews(root["extensions"], kOther, parts);
    claimViews(root["images"], kTextures, parts);
    for (const Field& material : root["materials"].items()) {
        if (!material.extension(kKilnLighting) || !material.extension(kMozLightmap)) continue;
        const Field image = material.extension(kMozLightmap)["index"].follow(root["textures"])["source"];
        if (image) claimViews(image.follow(root["images"]), kFallback, parts);
    }
    for (const Field& animation : root["animations"].items()) {
        for (const Field& sampler : animation["samplers"].items()) {
            for (const char* side : {"input", "output"}) {
                if (sampler[side]) claimViews(document.accessor(sampler[side]), kAnimation, parts);
            }
        }
    }
    claimViews(lighting["pages"], kLightmaps, parts);
    for (const Field& page : lighting["pages"].items()) {
        for (const auto& [name, map] : kExtraMaps)
            claimViews(page[name],
                       map == &LightmapPage::specular || map == &LightmapPage::moreHighlights ? kReflections : kMaps,
                       parts);
    }
    claimViews(lighting["probes"], kLightProbes, parts);
    claimViews(lighting["reflections"], kReflections, parts);
    claimViews(lighting["sky"], kSky, parts);
    return parts;
}

uint64_t gpuBytesOfGeometry(const GltfDocument& document) {
    std::set<uint64_t> counted;
    uint64_t bytes = 0;
    const auto add = [&](const Field& index) {
        if (index && counted.insert(index.whole()).second)
            bytes += document.accessor(index)["count"].whole() * ElementType::of(document.accessor(index)).bytes();
    };
    const auto addAll = [&](const Field& attributes) {
        for (const std::string& name : attributes.keys()) add(attributes[name]);
    };
    for (const Field& mesh : document.root()["meshes"].items()) {
        for (const Field& primitive : mesh["primitives"].items()) {
            add(primitive["indices"]);
            addAll(primitive["attributes"]);
            for (const Field& target : primitive["targets"].items()) addAll(target);
        }
    }
    for (const Field& node : document.root()["nodes"].items()) addAll(node.extension(kGpuInstancing)["attributes"]);
    return bytes;
}

void addGpuBytes(const BakedLighting& lighting, FileSizes& sizes) {
    const uint64_t perTexel = lighting.settings.atlas.gpuPages ? 1 : 4;
    for (const LightmapPage& page : lighting.pages) {
        sizes[kLightmaps].gpuBytes += page.irradianceLux.pixels.size() * (perTexel + 4 * page.groupLux.size());
        for (const auto& [name, map] : kExtraMaps) {
            const bool reflects = map == &LightmapPage::specular || map == &LightmapPage::moreHighlights;
            sizes[reflects ? kReflections : kMaps].gpuBytes += bytesOf((page.*map).pixels).size();
        }
    }
    // A probe's harmonics, and its walls, of which each texel holds the four that a bilinear read blends.
    constexpr uint64_t kBytesPerProbe = 32 + 15 * 15 * 16;
    sizes[kLightProbes].gpuBytes =
        kBytesPerProbe * lighting.probes.probes.size() + bytesOf(lighting.probes.tree).size();
    sizes[kReflections].gpuBytes += bytesOf(lighting.reflections.atlas.pixels).size();
}

}  // namespace

FileSizes sizesOf(const GltfDocument& document, const BakedLighting* lighting) {
    FileSizes sizes{{"geometry"}, {"textures"},    {"lightmaps"}, {"fallback"},  {"maps"},
                    {"probes"},   {"reflections"}, {"sky"},       {"animation"}, {"other"}};
    const std::vector<Part> parts = partsOfViews(document);
    for (size_t v = 0; v < parts.size(); ++v) {
        const ByteSpan bytes = document.views[v].span();
        const uint64_t stored = document.storedBytes.empty()      ? bytes.size()
                                : v < document.storedBytes.size() ? document.storedBytes[v]
                                                                  : 0;
        sizes[parts[v]].fileBytes += stored;
        if (parts[v] == kSky) sizes[kSky].gpuBytes = 4 * sizeof(uint16_t) * texelsOfPlanes(bytes);
        if (parts[v] != kTextures) continue;
        // With mipmaps. KTX2 stays compressed.
        const glm::uvec2 size = imageSizeOf(bytes);
        sizes[kTextures].gpuBytes += uint64_t(size.x) * size.y * (imageMimeType(bytes) == "image/ktx2" ? 4 : 16) / 3;
    }
    sizes[kGeometry].gpuBytes = gpuBytesOfGeometry(document);
    if (lighting) addGpuBytes(*lighting, sizes);
    return sizes;
}

void addRestOfFile(FileSizes& sizes, uint64_t fileBytes) {
    for (const PartSize& part : sizes) fileBytes -= std::min(fileBytes, part.fileBytes);
    sizes[kOther].fileBytes += fileBytes;
}

}  // namespace kiln
