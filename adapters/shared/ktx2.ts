import { decompress } from 'fzstd';
import { KHR_SUPERCOMPRESSION_ZSTD, read, VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, VK_FORMAT_R8G8B8A8_UNORM } from 'ktx-parse';

/** Packed texels, top row first, ready to upload. */
export interface PackedImage {
  width: number;
  height: number;
  texels: Uint32Array<ArrayBuffer>;
}

const FORMATS = { RGB9E5: VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, RGBA8: VK_FORMAT_R8G8B8A8_UNORM };

/** Reads one of Kiln's images. Throws if the bytes are anything else. */
export function decodeImage(bytes: Uint8Array, format: keyof typeof FORMATS): PackedImage {
  const file = read(bytes);
  const level = file.levels[0];
  const { pixelWidth: width, pixelHeight: height } = file;
  if (file.vkFormat !== FORMATS[format] || file.supercompressionScheme !== KHR_SUPERCOMPRESSION_ZSTD) {
    throw new Error(`the image is not ${format} compressed with Zstandard`);
  }
  const plain = level && decompress(level.levelData);
  if (plain?.length !== 4 * width * height) throw new Error('the image has the wrong size');
  return { width, height, texels: new Uint32Array(plain.slice().buffer) };
}
