#pragma once

#include "kiln/io/document.hpp"

namespace kiln {

inline constexpr const char* kMeshopt = "EXT_meshopt_compression";

/// Refuses a file whose meshopt views would together pass the limit on a file's size.
void checkMeshoptTotal(const Field& root);

/// The bytes of a buffer view, from its meshopt extension and the bytes that this refers to.
Bytes decodeMeshopt(const Field& extension, ByteSpan packed);

/// Gives every Draco primitive plain accessors, and drops the extension. Returns whether there were any.
bool decodeDracoPrimitives(GltfDocument& document);

}  // namespace kiln
