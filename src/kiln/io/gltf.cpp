#include "kiln/io/gltf.hpp"

#include "kiln/io/container_writer.hpp"
#include "kiln/io/file.hpp"
#include "kiln/io/gltf_steps.hpp"
#include "kiln/io/model_reader.hpp"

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

Status checkOutput(const fs::path& path, const BakeInput& input) {
    return attempt([&] {
        const bool inPlace = !input.path.empty() && isSameFile(path, input.path);
        for (const fs::path& file : {path, bufferFileOf(path)}) {
            if (file.empty()) continue;
            const auto isThat = [&](const fs::path& source) { return isSameFile(source, file); };
            if (!inPlace && (isThat(input.path) || std::ranges::any_of(input.document->sourceFiles, isThat)))
                refuse("the output would overwrite '{}', which '{}' needs", file.string(), input.path.string());
            OutputFile::create(file).value();
        }
    });
}

Status writeBaked(const fs::path& path, const BakeInput& input, const BakedLighting& lighting) {
    return attempt([&] {
        checkOutput(path, input).value();
        writeDocument(aboutFile(path, [&] { return withLighting(input, lighting); }), path);
    });
}

Result<GltfContents> readGltf(const fs::path& path, const ReadOptions& options) {
    return readWith(path, options, contentsOf);
}

Result<DrawInput> readForDrawing(const fs::path& path, const ReadOptions& options) {
    return readWith(path, options, drawInputOf);
}

Result<Model> modelOf(const BakeInput& input) {
    return attempt([&] { return readModel(*input.document, input.scene); });
}

}  // namespace kiln
