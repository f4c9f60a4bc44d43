#pragma once

#include "kiln/io/document.hpp"
#include "kiln/io/file.hpp"

namespace kiln {

/// Parses a .gltf or .glb file, takes in the files in `folder` that it names, decompresses its geometry and checks
/// every accessor's range.
GltfDocument parseDocument(SharedBytes file, const std::filesystem::path& folder);

/// Packs the views into one buffer. Does not commit `output`.
void writeGlb(GltfDocument document, OutputFile& output);

}  // namespace kiln
