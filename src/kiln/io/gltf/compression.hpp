#pragma once

#include "kiln/core/bytes.hpp"
#include "kiln/io/gltf/document.hpp"

namespace kiln {

inline constexpr const char* kDraco = "KHR_draco_mesh_compression";
inline constexpr const char* kKhrMeshopt = "KHR_meshopt_compression";
inline constexpr const char* kExtMeshopt = "EXT_meshopt_compression";

/// The meshopt extension of a buffer or a buffer view, under either of its names. It may be absent.
Field meshoptOf(const Field& object);

/// Refuses a file whose meshopt views would together pass the limit on a file's size.
void checkMeshoptTotal(const Field& root);

/// The bytes of a buffer view, from its meshopt extension and the bytes that this refers to.
Bytes decodeMeshopt(const Field& extension, ByteSpan packed);

/// Removes the meshopt extensions. Call it once the views hold their decoded bytes.
void dropMeshopt(GltfDocument& document);

/// Gives every Draco primitive plain accessors, and drops the extension. Returns whether there were any.
bool decodeDracoPrimitives(GltfDocument& document);

// What KHR_meshopt_compression adds to EXT_meshopt_compression, from the appendices of its specification. Debian 12's
// meshoptimizer has neither of these, and decodes all the rest.

/// Whether an ATTRIBUTES stream says that it is of version 1.
bool isMeshoptV1(ByteSpan packed);

/// Fills `elements`, which are `stride` bytes each: a multiple of 4, from 4 to 256. Returns false for bad data.
bool decodeMeshoptV1(ByteSpan packed, std::size_t stride, std::span<std::uint8_t> elements);

/// The COLOR filter: from YCoCg and alpha to RGBA, in place. `stride` is 4 or 8.
void decodeMeshoptColours(std::span<std::uint8_t> elements, std::size_t stride);

}  // namespace kiln
