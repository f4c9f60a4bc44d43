#include "kiln/io/gltf_steps.hpp"

#include "kiln/core/file.hpp"
#include "kiln/io/compress/geometry_compression.hpp"
#include "kiln/io/gltf/container_writer.hpp"
#include "kiln/io/gltf/unused_objects.hpp"
#include "kiln/io/lighting/animated_clones.hpp"
#include "kiln/io/lighting/lighting.hpp"
#include "kiln/io/lighting/sections.hpp"
#include "kiln/io/lighting/subdivided_primitives.hpp"
#include "kiln/io/scene/document_loader.hpp"
#include "kiln/io/scene/scene_reader.hpp"

namespace kiln {
namespace {

constexpr const char* kStripped =
    "it was baked, but a tool has since removed the light: run gltfpack and other optimisers first, and kiln bake last";

bool wasStripped(const GltfDocument& document) {
    const Field extras = document.root()["asset"]["extras"];
    return !hasLighting(document) && extras.isObject() && extras[kBakedMark];
}

GltfContents storedContentsOf(const GltfDocument& document) {
    GltfContents contents{.scene = readScene(document), .warnings = warningsAbout(document)};
    if (!hasLighting(document)) {
        if (wasStripped(document)) contents.warnings.emplace_back(kStripped);
        return contents;
    }
    contents.lighting = readLighting(document, contents.scene);
    contents.formatVersion = uint32_t(document.root().extension(kKilnLighting)["version"].whole());
    return contents;
}

}  // namespace

GltfDocument openDocument(const std::filesystem::path& path, const ReadOptions& options) {
    const SharedBytes bytes = readFile(path).value();
    if (std::error_code ignored; !options.confineTo.empty() && !is_directory(options.confineTo, ignored))
        refuse("cannot confine reading to '{}': it is not a folder", options.confineTo.string());
    GltfDocument document = aboutFile(path, [&] {
        return parseDocument(bytes, {path.parent_path(), options.confine, options.confineTo});
    });
    document.tagRules = tagRulesToJson(options.tags);
    return document;
}

BakeInput bakeInputOf(GltfDocument document, const BakeSettings& settings) {
    std::vector<std::string> warnings = warningsAbout(document);
    if (hasLighting(document)) removeLighting(document, settings.atlas.keepUvs);
    keepWhatUnknownExtensionsMayName(document);
    removeBakedMark(document);
    document.storedBytes.clear();
    Scene scene = readScene(document);
    return {std::move(scene), std::make_shared<const GltfDocument>(std::move(document)), std::move(warnings)};
}

GltfContents contentsOf(const GltfDocument& document) {
    GltfContents contents = storedContentsOf(document);
    contents.sizes = sizesOf(document, contents.lighting ? &*contents.lighting : nullptr);
    addRestOfFile(contents.sizes, document.fileBytes);
    if (!contents.lighting) return contents;
    contents.bakedFrom = contents.scene;
    GltfDocument whole = document;
    if (contents.lighting->settings.atlas.keepUvs || !joinSubdivided(whole)) return contents;
    Scene before = readScene(whole);
    contents.bakedFrom.instances = std::move(before.instances);
    for (size_t i = 0; i < before.lights.size(); ++i) contents.bakedFrom.lights[i].radius = before.lights[i].radius;
    return contents;
}

DrawInput drawInputOf(const GltfDocument& document) {
    GltfContents file = storedContentsOf(document);
    return {readModel(document, std::move(file.scene)),
            file.lighting ? std::make_shared<const BakedLighting>(std::move(*file.lighting)) : nullptr,
            std::move(file.warnings), document.sourceFiles};
}

void checkIsBaked(const GltfDocument& document) {
    if (wasStripped(document)) refuse("{}", kStripped);
    if (!storedContentsOf(document).lighting)
        refuse("it has no lightmaps or probes: run kiln bake on it first, and without --unlit");
}

FileLedger ledgerOf(const BakeInput& input) {
    FileLedger ledger;
    ledger.readsGltf(input.path, input.document->sourceFiles, "the scene");
    for (const std::filesystem::path& file : input.otherSources) ledger.reads(file, "the input");
    return ledger;
}

GltfDocument withLighting(const BakeInput& input, const BakedLighting& lighting, const WriteOptions& options,
                          float* colourDetail) {
    // Far less than the gap at which a decal lies over its wall.
    constexpr float kToleranceMetres = 1.25e-4f;
    GltfDocument document = *input.document;
    storeMovedLights(document, input.scene);
    if (options.unlit) {
        const float detail = writeUnlit(document, input.scene, lighting, options.compress);
        if (colourDetail) *colourDetail = detail;
    } else {
        writeLighting(document, input.scene, lighting, options);
    }
    removeUnusedObjects(document);
    animateClones(document);
    const bool reordered = compressGeometry(
        document,
        options.compress ? std::optional(kToleranceMetres * std::min(nominalMetre(input.scene), 1.0f)) : std::nullopt);
    if (reordered && document.root().extension(kKilnLighting)["provenance"]) {
        GltfDocument stored = parseDocument(encodeGlb(document), {});
        stored.tagRules = document.tagRules;
        document.json["extensions"][kKilnLighting]["provenance"]["stored"] = hashOfStoredScene(readScene(stored));
    }
    return document;
}

}  // namespace kiln
