#pragma once

#include "kiln/core/bytes.hpp"
#include "kiln/core/image.hpp"
#include "kiln/core/result.hpp"

namespace kiln {

/// The Vulkan formats that Kiln stores. Each has 32 bits a texel.
enum class Ktx2Format : uint32_t { Unorm8x4 = 37, Rgb9e5 = 123 };

/// One level of one image, top row first, supercompressed with Zstandard. With a `depth` it is a 3D texture, whose
/// slices lie one under another in `image`.
Bytes encodeKtx2(const Image<uint32_t>& image, Ktx2Format format, uint32_t depth = 0);

/// The same, for bytes that are linear red, green, blue and alpha.
Bytes encodeKtx2(const Image<Rgba8>& image);
Result<Image<Rgba8>> decodeKtx2(ByteSpan bytes);

/// Reads the 2D images that encodeKtx2 writes, and refuses anything else.
Result<Image<uint32_t>> decodeKtx2(ByteSpan bytes, Ktx2Format format);

}  // namespace kiln
