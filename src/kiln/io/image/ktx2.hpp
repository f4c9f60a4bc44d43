#pragma once

#include <array>

#include "kiln/core/bytes.hpp"
#include "kiln/core/image.hpp"
#include "kiln/core/result.hpp"
#include "kiln/io/image/zstandard.hpp"

namespace kiln {

/// The Vulkan formats that Kiln stores. The first two have 32 bits a texel, and the rest have blocks.
enum class Ktx2Format : uint32_t { Unorm8x4 = 37, Rgb9e5 = 123, Bc6h = 143, AstcHdr = 1000066000 };

/// One level of one image, top row first, supercompressed with Zstandard. With a `depth` it is a 3D texture, whose
/// slices lie one under another in `image`.
Bytes encodeKtx2(const Image<uint32_t>& image, Ktx2Format format, uint32_t depth = 0);

/// A cube map's levels, largest first. Each has its faces one under another: +X, -X, +Y, -Y, +Z and -Z.
Bytes encodeKtx2Cube(std::span<const Image<uint32_t>> levels, Ktx2Format format);

/// One level of BC6H or ASTC blocks.
Bytes encodeKtx2Blocks(ByteSpan blocks, Ktx2Format format, ivec2 size);

/// One linear RGBA8 image.
Bytes encodeKtx2(const Image<Rgba8>& image, Effort effort = Effort::Quick);
Result<Image<Rgba8>> decodeKtx2(ByteSpan bytes);

/// Reads the 2D images that encodeKtx2 writes, and refuses anything else.
Result<Image<uint32_t>> decodeKtx2(ByteSpan bytes, Ktx2Format format);

// For reading any KTX2 file. These functions throw a Failure.

enum class Ktx2Supercompression : uint32_t { None, BasisLz, Zstandard };

/// The header, the index, and the level index's entry for the largest level.
struct Ktx2Header {
    std::array<uint8_t, 12> identifier{0xab, 'K', 'T', 'X', ' ', '2', '0', 0xbb, '\r', '\n', 0x1a, '\n'};
    Ktx2Format format{};
    uint32_t typeSize = 0;
    uint32_t width = 0, height = 0, depth = 0;
    uint32_t layerCount = 0, faceCount = 1, levelCount = 1;
    Ktx2Supercompression supercompression = Ktx2Supercompression::Zstandard;
    uint32_t descriptorOffset = 0, descriptorLength = 0;
    uint32_t keyValueOffset = 0, keyValueLength = 0;
    uint64_t globalDataOffset = 0, globalDataLength = 0;
    uint64_t levelOffset = 0, levelLength = 0, levelUncompressedLength = 0;
};
static_assert(sizeof(Ktx2Header) == 104);

Ktx2Header readKtx2Header(ByteSpan file);

/// A bounds-checked subspan of `whole`. An error calls it `name`.
ByteSpan partOfKtx2(ByteSpan whole, uint64_t offset, uint64_t length, std::string_view name);

/// The largest mip level, stored plainly or with Zstandard. The constructor checks that the data can hold `size` bytes,
/// before the caller allocates them.
class Ktx2Level {
public:
    Ktx2Level(ByteSpan file, const Ktx2Header& header, size_t size);

    size_t size() const { return size_; }
    void unpackTo(void* to) const;

private:
    ByteSpan stored_;
    size_t size_;
    bool compressed_;
};

/// The largest mip level. The caller has checked the image's size, and that each texel is a `Pixel`.
template <class Pixel>
Image<Pixel> readKtx2Texels(ByteSpan file, const Ktx2Header& header) {
    const Ktx2Level level(file, header, sizeof(Pixel) * header.width * header.height);
    Image<Pixel> image(int(header.width), int(header.height));
    level.unpackTo(image.pixels.data());
    return image;
}

}  // namespace kiln
