#pragma once

#include "kiln/core/bytes.hpp"
#include "kiln/core/image.hpp"
#include "kiln/core/result.hpp"

namespace kiln {

/// Such as "image/png", from the magic bytes. Empty for an unknown format.
std::string_view imageMimeType(ByteSpan bytes);

/// Throws a Failure that names the limit if an image of this size is too large.
void checkImageSize(std::int64_t width, std::int64_t height);

/// Reads only the header. Returns 0 if that is unreadable.
glm::uvec2 imageSizeOf(ByteSpan bytes);

/// PNG, JPEG, WebP, AVIF or KTX2. Colour profiles are ignored, as glTF says.
Result<Image<Rgba8>> decodeImage(ByteSpan bytes);

/// Tagged as sRGB.
Bytes encodePng(const Image<Rgb8>& image);
Bytes encodePng(const Image<Rgba8>& image);

/// Without alpha, and with colour at full resolution. `quality` is 1 to 100.
Bytes encodeJpeg(const Image<Rgba8>& image, int quality);

/// For texels that are not known to be colours. Any tag, even a linear one, makes some readers convert them.
Bytes encodeUntaggedPng(const Image<Rgba8>& image);

/// Goes by the brands in the ftyp box.
bool isAvif(ByteSpan bytes);

/// The size in the header, before any crop or rotation. Throws a Failure.
glm::uvec2 avifSizeOf(ByteSpan bytes);

/// The first frame, cropped, rotated and mirrored as the file says, with straight alpha. Throws a Failure.
Image<Rgba8> decodeAvif(ByteSpan bytes);

// Basis Universal textures, as KHR_texture_basisu has them. No Basis decoder is packaged by Debian or conda-forge.

/// The largest level of a 2D KTX2 texture: ETC1S, UASTC or plain 8-bit RGBA. The pixels are those that the reference
/// transcoder gives engines, so like them it reads no swizzle or orientation. Throws a Failure.
Image<Rgba8> decodeKtx2Texture(ByteSpan file);

}  // namespace kiln
