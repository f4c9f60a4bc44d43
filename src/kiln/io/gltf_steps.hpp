// The steps behind gltf.hpp, for documents that are in memory. Each function throws a Failure.
#pragma once

#include "kiln/io/file_ledger.hpp"
#include "kiln/io/gltf.hpp"
#include "kiln/io/gltf/document.hpp"

namespace kiln {

/// Runs `work`, and turns a Json::exception into a Failure. Direct edits throw one on JSON that no Field has checked.
template <class Work>
auto onDocument(Work work) {
    try {
        return work();
    } catch (const Json::exception& problem) {
        refuse("its JSON is not shaped like glTF: {}", problem.what());
    }
}

/// As onDocument, and prefixes any error with `path` unless that is empty.
template <class Work>
auto aboutFile(const std::filesystem::path& path, Work work) {
    return path.empty() ? onDocument(work) : withContext(path.string(), [&] { return onDocument(work); });
}

GltfDocument openDocument(const std::filesystem::path& path, const ReadOptions& options);

BakeInput bakeInputOf(GltfDocument document, const BakeSettings& settings);
GltfContents contentsOf(const GltfDocument& document);
DrawInput drawInputOf(const GltfDocument& document);

/// Throws unless it has baked light, and all of that can be read.
void checkIsBaked(const GltfDocument& document);

/// A ledger that lists every file that `input` was read from.
FileLedger ledgerOf(const BakeInput& input);

/// The input's document with the lighting added, which can be written but no longer read. See WrittenFile for
/// `colourDetail`.
GltfDocument withLighting(const BakeInput& input, const BakedLighting& lighting, const WriteOptions& options = {},
                          float* colourDetail = nullptr);

/// Without the JSON. `lighting` may be null.
FileSizes sizesOf(const GltfDocument& document, const BakedLighting* lighting);

/// Counts as "other" whatever of a file's bytes no part has.
void addRestOfFile(FileSizes& sizes, uint64_t fileBytes);

}  // namespace kiln
