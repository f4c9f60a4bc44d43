#pragma once

#include "kiln/io/gltf/document.hpp"

namespace kiln {

/// For NAME.gltf, the NAME.bin that goes beside it. Empty for any other name, which is written as a GLB.
std::filesystem::path bufferFileOf(const std::filesystem::path& path);

/// Packs the views into one buffer. Older files are replaced only once all is on the disk. Returns the bytes
/// that it wrote.
uint64_t writeDocument(GltfDocument document, const std::filesystem::path& path);

Bytes encodeGlb(GltfDocument document);

}  // namespace kiln
