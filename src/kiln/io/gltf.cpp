#include "kiln/io/gltf.hpp"

#include "kiln/io/container.hpp"
#include "kiln/io/gpu_instancing.hpp"
#include "kiln/io/light_reader.hpp"
#include "kiln/io/lighting_reader.hpp"
#include "kiln/io/lighting_writer.hpp"
#include "kiln/io/model_reader.hpp"
#include "kiln/io/moved_lights.hpp"
#include "kiln/io/scene_reader.hpp"
#include "kiln/io/sweep.hpp"
#include "kiln/io/unbake.hpp"

namespace kiln {
namespace {

// Also catches JSON of a shape that no Field has looked at, where the document is edited directly.
template <class Work>
auto aboutFile(const std::filesystem::path& path, Work work) {
    auto result = attempt([&] {
        try {
            return work();
        } catch (const Json::exception& problem) {
            refuse("its JSON is not shaped like glTF: {}", problem.what());
        }
    });
    return result ? std::move(result) : fail("{}: {}", path.string(), result.error().message);
}

template <class T, class Read>
Result<T> readDocument(const std::filesystem::path& path, Read read) {
    Result<Bytes> bytes = readFile(path);
    if (!bytes) return bytes.error();
    return aboutFile(path, [&] {
        GltfDocument document = parseDocument(std::move(bytes).value(), path.parent_path());
        checkTriangleLimit(document);
        return read(std::move(document));
    });
}

// Returns the patterns that match no node and no light.
std::set<std::string> addTagRules(GltfDocument& document, std::span<const TagRule> rules) {
    const Field root = document.root();
    std::set<std::string> unmatched;
    for (const TagRule& rule : rules) {
        std::visit(
            [&](const auto& value) {
                document.tagRules.push_back({{"match", rule.pattern}, {rule.key, value}});
            },
            rule.value);
        const auto matchesAny = [&](const Field& objects) {
            const std::vector<Field> items = objects.items();
            return std::any_of(items.begin(), items.end(),
                               [&](const Field& o) { return matchesPattern(o["name"].text(""), rule.pattern); });
        };
        if (!matchesAny(root["nodes"]) && !matchesAny(root.extension("KHR_lights_punctual")["lights"]) &&
            !matchesAny(root.extension(kIesLights)["lights"])) {
            unmatched.insert(rule.pattern);
        }
    }
    return unmatched;
}

}  // namespace

Result<BakeInput> readForBaking(const std::filesystem::path& path, const BakeSettings& settings,
                                std::span<const TagRule> rules) {
    return readDocument<BakeInput>(path, [&](GltfDocument document) {
        if (hasLighting(document)) removeLighting(document, settings.atlas.keepUvs);
        std::set<std::string> unmatched = addTagRules(document, rules);
        expandGpuInstances(document);
        Scene scene = readScene(document);
        return BakeInput{std::move(scene), std::make_shared<const GltfDocument>(std::move(document)),
                         std::move(unmatched)};
    });
}

Status writeBaked(const std::filesystem::path& path, const BakeInput& input, const BakedLighting& lighting) {
    Result<OutputFile> output = OutputFile::create(path);
    if (!output) return output.error();
    const Status written = aboutFile(path, [&] {
        GltfDocument document = *input.document;
        storeMovedLights(document, input.scene);
        writeLighting(document, input.scene, lighting);
        sweep(document);
        writeGlb(std::move(document), output.value());
    });
    return written ? output->commit() : written;
}

Result<GltfContents> readGltf(const std::filesystem::path& path) {
    return readDocument<GltfContents>(path, [](const GltfDocument& document) {
        GltfContents contents{readScene(document)};
        if (!hasLighting(document)) return contents;
        contents.lighting = readLighting(document, contents.scene);
        contents.formatVersion = uint32_t(document.root().extension(kKilnLighting)["version"].whole());
        return contents;
    });
}

Result<DrawInput> readForDrawing(const std::filesystem::path& path) {
    return readDocument<DrawInput>(path, [](const GltfDocument& document) {
        Scene scene = readScene(document);
        auto lighting =
            hasLighting(document) ? std::make_shared<const BakedLighting>(readLighting(document, scene)) : nullptr;
        return DrawInput{readModel(document, std::move(scene)), std::move(lighting)};
    });
}

Result<Model> modelOf(const BakeInput& input) {
    return attempt([&] { return readModel(*input.document, input.scene); });
}

}  // namespace kiln
