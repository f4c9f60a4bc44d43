// Reads the images and tables of a baked file, in any of their encodings. Each function throws if one is damaged.
import { decompress } from 'fzstd';
import { KHR_SUPERCOMPRESSION_ZSTD, read } from 'ktx-parse';
import type { Stored } from './format.js';
import { decodePlanes } from './predictive.js';
import { restoreAmounts, restoreCodes, restoreHdr, restoreProbes } from './quantised_light.js';

export interface BufferViews {
  bufferView(index: number): Promise<Uint8Array>;
}

/** Packed texels, top row first, ready to upload. */
export interface PackedImage {
  width: number;
  height: number;
  texels: Uint32Array<ArrayBuffer>;
}

export type BlockFormat = 'bc6h' | 'astc';

// Vulkan's numbers.
const FORMATS = { RGB9E5: 123, RGBA8: 37, bc6h: 143, astc: 1000066000 };

function decodeKtx2(bytes: Uint8Array, format: keyof typeof FORMATS, bytesPerTexel: number): PackedImage {
  const file = read(bytes);
  const level = file.levels[0];
  const { pixelWidth: width, pixelHeight: height } = file;
  if (Number(file.vkFormat) !== FORMATS[format] || file.supercompressionScheme !== KHR_SUPERCOMPRESSION_ZSTD) {
    throw new Error(`the image is not ${format} compressed with Zstandard`);
  }
  const plain = level && decompress(level.levelData);
  if (plain?.length !== bytesPerTexel * width * height) throw new Error('the image has the wrong size');
  return { width, height, texels: new Uint32Array(plain.slice().buffer) };
}

/** All but `hdr`, which is RGB9E5, are RGBA8. The last two are the page's maps of those names. */
export async function loadImage(
  views: BufferViews,
  stored: Stored,
  kind: 'hdr' | 'amounts' | 'specular' | 'moreHighlights',
): Promise<PackedImage> {
  const bytes = await views.bufferView(stored.bufferView);
  if (stored.encoding !== 'predictive') return decodeKtx2(bytes, kind === 'hdr' ? 'RGB9E5' : 'RGBA8', 4);
  const image = await decodePlanes(bytes);
  const { width, height } = image;
  if (kind === 'hdr') return { width, height, texels: await restoreHdr(image) };
  return {
    width,
    height,
    texels: kind === 'amounts' ? restoreAmounts(image) : restoreCodes(image, kind === 'specular'),
  };
}

/** Its `texels` are blocks. */
export async function loadBlocks(views: BufferViews, stored: Stored, format: BlockFormat): Promise<PackedImage> {
  return decodeKtx2(await views.bufferView(stored.bufferView), format, 1);
}

/** The bytes as they would be without an encoding, in a buffer of their own. */
export async function loadTable(views: BufferViews, stored: Stored): Promise<ArrayBuffer> {
  const bytes = await views.bufferView(stored.bufferView);
  if (stored.encoding === 'predictive') return restoreProbes(await decodePlanes(bytes)).buffer;
  return new Uint8Array(stored.encoding === 'zstd' ? decompress(bytes) : bytes).buffer;
}
