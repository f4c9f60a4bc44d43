#pragma once

#include "kiln/io/document.hpp"

namespace kiln {

inline constexpr const char* kMeshopt = "EXT_meshopt_compression";

/// The bytes of a buffer view, from its meshopt extension and the bytes that this refers to.
Bytes decodeMeshopt(const Field& extension, ByteSpan packed);

/// Gives every Draco primitive plain accessors, and drops the extension.
void decodeDracoPrimitives(GltfDocument& document);

}  // namespace kiln
