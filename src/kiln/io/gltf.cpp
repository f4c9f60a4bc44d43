#include "kiln/io/gltf.hpp"

#include "kiln/core/file.hpp"
#include "kiln/io/gltf/container_writer.hpp"
#include "kiln/io/gltf/glb.hpp"
#include "kiln/io/gltf_steps.hpp"
#include "kiln/io/scene/scene_reader.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

template <class Read>
auto readWith(const fs::path& path, const ReadOptions& options, Read read) {
    return attempt([&] {
        GltfDocument document = openDocument(path, options);
        return aboutFile(path, [&] { return read(std::move(document)); });
    });
}

}  // namespace

Result<BakeInput> readForBaking(const fs::path& path, const BakeSettings& settings, const ReadOptions& options) {
    return readWith(path, options, [&](GltfDocument document) {
        BakeInput input = bakeInputOf(std::move(document), settings);
        input.path = path;
        return input;
    });
}

Status checkOutput(const fs::path& path, const BakeInput& input, const WriteOptions& options) {
    return attempt([&] {
        if ((options.compress || options.unlit) && !input.path.empty() && isSameFile(path, input.path))
            refuse("'{}' is the scene itself, and {} would lose some of it: write to another file", path.string(),
                   options.unlit ? "an unlit bake" : "compression");
        for (const Light& light : input.scene.lights) {
            if (options.unlit && light.mode == LightMode::Mixed)
                refuse("light '{}' is mixed, so an unlit file would lack its direct light: set its kiln_mode to baked",
                       light.name);
        }
        FileLedger ledger = ledgerOf(input);
        ledger.writesGltf(path);
        OutputFile::create(path).value();
        if (const fs::path buffer = bufferFileOf(path); !buffer.empty()) OutputFile::create(buffer).value();
    });
}

Status writeBaked(const fs::path& path, const BakeInput& input, const BakedLighting& lighting) {
    return attempt([&] { writeBaked(path, input, lighting, {}).value(); });
}

Result<WrittenFile> writeBaked(const fs::path& path, const BakeInput& input, const BakedLighting& lighting,
                               const WriteOptions& options) {
    return attempt([&] {
        checkOutput(path, input, options).value();
        WrittenFile written;
        GltfDocument document =
            aboutFile(path, [&] { return withLighting(input, lighting, options, &written.colourDetail); });
        written.sizes = aboutFile(path, [&] { return sizesOf(document, options.unlit ? nullptr : &lighting); });
        addRestOfFile(written.sizes, writeDocument(std::move(document), path));
        return written;
    });
}

Result<GltfContents> readGltf(const fs::path& path, const ReadOptions& options) {
    return readWith(path, options, contentsOf);
}

Result<Bytes> readAsBakedGlb(const fs::path& path, const ReadOptions& options) {
    return readWith(path, options, [&](GltfDocument document) {
        checkIsBaked(document);
        Bytes stored = document.sourceFiles.empty() ? readFile(path).value() : Bytes();
        const bool isGlb =
            stored.size() >= 4 && std::ranges::equal(ByteSpan(stored).first(4), bytesOf(std::array{glb::kMagic}));
        return isGlb ? stored : encodeGlb(std::move(document));
    });
}

Result<DrawInput> readForDrawing(const fs::path& path, const ReadOptions& options) {
    return readWith(path, options, drawInputOf);
}

Result<Model> modelOf(const BakeInput& input) {
    return attempt([&] { return readModel(*input.document, input.scene); });
}

}  // namespace kiln
