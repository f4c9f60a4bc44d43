#include "kiln/io/image/ktx2.hpp"

#include <zstd.h>

#include "kiln/io/image/image_codecs.hpp"

namespace kiln {
namespace {

// A basic block of the Khronos Data Format Specification: linear, BT.709, with one sample for each field of a texel.
std::vector<uint32_t> dataFormatDescriptor(Ktx2Format format) {
    constexpr uint32_t kRgbModel = 1, kBt709 = 1, kLinear = 1, kVersion = 2, kAlpha = 15, kExponent = 0x20;
    std::vector<uint32_t> words{0, 0, 0, kRgbModel | kBt709 << 8 | kLinear << 16, 0, 4, 0};
    const auto sample = [&](uint32_t offset, uint32_t bits, uint32_t channel, uint32_t lower, uint32_t upper) {
        words.insert(words.end(), {offset | (bits - 1) << 16 | channel << 24, 0, lower, upper});
    };
    const bool hasBlocks = format == Ktx2Format::Bc6h || format == Ktx2Format::AstcHdr;
    if (hasBlocks) {
        constexpr uint32_t kBc6hModel = 133, kAstcModel = 162, kSigned = 0x40, kFloat = 0x80;
        const bool astc = format == Ktx2Format::AstcHdr;
        words[3] += (astc ? kAstcModel : kBc6hModel) - kRgbModel;
        words[4] = 3 | 3 << 8;
        words[5] = 16;
        sample(0, 128, astc ? kFloat | kSigned : kFloat, std::bit_cast<uint32_t>(astc ? -1.0f : 0.0f),
               std::bit_cast<uint32_t>(1.0f));
    }
    for (uint32_t channel = 0; channel < 3 && !hasBlocks; ++channel) {
        if (format == Ktx2Format::Rgb9e5) {
            sample(9 * channel, 9, channel, 0, 8448);
            sample(27, 5, channel | kExponent, 15, 31);
        } else {
            sample(8 * channel, 8, channel, 0, 255);
        }
    }
    if (format == Ktx2Format::Unorm8x4) sample(24, 8, kAlpha, 0, 255);
    words[0] = uint32_t(4 * words.size());
    words[2] = kVersion | (words[0] - 4) << 16;
    return words;
}

// `header` has its format and its shape. The largest level comes first in the index, and last in the file.
Bytes writeLevels(Ktx2Header header, std::span<const ByteSpan> levels, Effort effort = Effort::Quick) {
    const std::vector<uint32_t> descriptor = dataFormatDescriptor(header.format);
    std::vector<std::array<uint64_t, 3>> index(levels.size());
    constexpr size_t kIndexOffset = offsetof(Ktx2Header, levelOffset);
    header.typeSize = header.format == Ktx2Format::Rgb9e5 ? 4 : 1;
    header.levelCount = uint32_t(levels.size());
    header.descriptorOffset = uint32_t(kIndexOffset + bytesOf(index).size());
    header.descriptorLength = descriptor[0];

    Bytes file;
    for (const ByteSpan part : {bytesOfOne(header).first(kIndexOffset), bytesOf(index), bytesOf(descriptor)})
        append(file, part);
    for (size_t l = levels.size(); l-- > 0;) {
        const Bytes packed = compressZstandard(levels[l], effort);
        index[l] = {file.size(), packed.size(), levels[l].size()};
        append(file, packed);
    }
    std::ranges::copy(bytesOf(index), &file[kIndexOffset]);
    return file;
}

template <class Pixel>
Bytes writeKtx2(const Image<Pixel>& image, Ktx2Format format, uint32_t depth, Effort effort) {
    const uint32_t height = uint32_t(image.height) / std::max(depth, 1u);
    return writeLevels({.format = format, .width = uint32_t(image.width), .height = height, .depth = depth},
                       std::array{bytesOf(image.pixels)}, effort);
}

template <class Pixel>
Result<Image<Pixel>> readKtx2(ByteSpan bytes, Ktx2Format format) {
    return attempt([&] {
        const Ktx2Header header = readKtx2Header(bytes);
        if (header.format != format) refuse("its KTX2 format is {}, not {}", uint32_t(header.format), uint32_t(format));
        if (header.depth != 0 || header.layerCount != 0 || header.faceCount != 1 || header.levelCount != 1 ||
            header.supercompression != Ktx2Supercompression::Zstandard) {
            refuse("it is not one 2D KTX2 level compressed with Zstandard");
        }
        checkImageSize(header.width, header.height);
        return readKtx2Texels<Pixel>(bytes, header);
    });
}

}  // namespace

Bytes encodeKtx2(const Image<uint32_t>& image, Ktx2Format format, uint32_t depth) {
    return writeKtx2(image, format, depth, Effort::Quick);
}

Bytes encodeKtx2Cube(std::span<const Image<uint32_t>> levels, Ktx2Format format) {
    std::vector<ByteSpan> texels;
    for (const Image<uint32_t>& level : levels) texels.push_back(bytesOf(level.pixels));
    const auto side = uint32_t(levels[0].width);
    return writeLevels({.format = format, .width = side, .height = side, .faceCount = 6}, texels);
}

Bytes encodeKtx2Blocks(ByteSpan blocks, Ktx2Format format, ivec2 size) {
    return writeLevels({.format = format, .width = uint32_t(size.x), .height = uint32_t(size.y)}, std::array{blocks});
}

Bytes encodeKtx2(const Image<Rgba8>& image, Effort effort) { return writeKtx2(image, Ktx2Format::Unorm8x4, 0, effort); }

Result<Image<uint32_t>> decodeKtx2(ByteSpan bytes, Ktx2Format format) { return readKtx2<uint32_t>(bytes, format); }

Result<Image<Rgba8>> decodeKtx2(ByteSpan bytes) { return readKtx2<Rgba8>(bytes, Ktx2Format::Unorm8x4); }

Ktx2Header readKtx2Header(ByteSpan file) {
    if (file.size() < sizeof(Ktx2Header)) refuse("the KTX2 header is cut short");
    const auto header = readAt<Ktx2Header>(file, 0);
    if (header.identifier != Ktx2Header().identifier) refuse("it is not a KTX2 file");
    return header;
}

ByteSpan partOfKtx2(ByteSpan whole, uint64_t offset, uint64_t length, std::string_view name) {
    if (offset > whole.size() || length > whole.size() - offset) refuse("the KTX2 {} is cut short", name);
    return whole.subspan(offset, length);
}

Ktx2Level::Ktx2Level(ByteSpan file, const Ktx2Header& header, size_t size)
    : stored_(partOfKtx2(file, header.levelOffset, header.levelLength, "level")),
      size_(size),
      compressed_(header.supercompression == Ktx2Supercompression::Zstandard) {
    if (!compressed_ && header.supercompression != Ktx2Supercompression::None)
        refuse("its KTX2 supercompression is scheme {}, not Zstandard", uint32_t(header.supercompression));
    bool fits = stored_.size() == size;
    if (compressed_) {
        // A frame need not state its size. A block holds 128 KiB at most, and takes four bytes at least.
        const uint64_t stated = ZSTD_getFrameContentSize(stored_.data(), stored_.size());
        fits = (stated == size || stated == ZSTD_CONTENTSIZE_UNKNOWN) &&
               size <= uint64_t(stored_.size()) * (ZSTD_BLOCKSIZE_MAX / 4);
    }
    if (!fits) refuse("the KTX2 level has the wrong size");
}

void Ktx2Level::unpackTo(void* to) const {
    if (!compressed_) {
        std::memcpy(to, stored_.data(), size_);
    } else if (ZSTD_decompress(to, size_, stored_.data(), stored_.size()) != size_) {
        refuse("the KTX2 level is corrupt");
    }
}

}  // namespace kiln
