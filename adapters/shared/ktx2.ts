import { decompress } from 'fzstd';
import { KHR_SUPERCOMPRESSION_ZSTD, read, VK_FORMAT_E5B9G9R9_UFLOAT_PACK32 } from 'ktx-parse';

/** Packed texels, top row first, ready to upload. */
export interface PackedImage {
  width: number;
  height: number;
  texels: Uint32Array<ArrayBuffer>;
}

/** Reads one of Kiln's RGB9E5 images. Throws if the bytes are anything else. */
export function decodeHdrImage(bytes: Uint8Array): PackedImage {
  const file = read(bytes);
  const level = file.levels[0];
  const { pixelWidth: width, pixelHeight: height } = file;
  if (file.vkFormat !== VK_FORMAT_E5B9G9R9_UFLOAT_PACK32 || file.supercompressionScheme !== KHR_SUPERCOMPRESSION_ZSTD) {
    throw new Error('a lightmap page is not RGB9E5 compressed with Zstandard');
  }
  const plain = level && decompress(level.levelData);
  if (plain?.length !== 4 * width * height) throw new Error('a lightmap page has the wrong size');
  return { width, height, texels: new Uint32Array(plain.slice().buffer) };
}
