// Reads the images and tables of a baked file, in any of their encodings. Each function throws if one is damaged.
import { Decompress } from 'fzstd';
import { KHR_SUPERCOMPRESSION_ZSTD, read } from 'ktx-parse';
import type { BlockFormat, BufferViews, TextureData } from './engine.js';
import type { Stored } from './format.js';
import { paced } from './pacing.js';
import { decodePlanes } from './predictive.js';
import { restoreAmounts, restoreCodes, restoreHdr, restoreProbes } from './quantised_light.js';

// Vulkan's numbers.
const VK_FORMATS = { rgb9e5: 123, rgba8: 37, bc6h: 143, astc: 1000066000 };

// The steps are small, since the empty parts of a page expand a thousandfold.
async function decompress(bytes: Uint8Array): Promise<ArrayBuffer> {
  const blocks: Uint8Array[] = [];
  const stream = new Decompress((block) => blocks.push(block));
  await paced(bytes.length, 256, (from, to) => void stream.push(bytes.subarray(from, to), to === bytes.length));
  const whole = new Uint8Array(blocks.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  await paced(blocks.length, 1, (index) => {
    whole.set(blocks[index]!, offset);
    offset += blocks[index]!.length;
  });
  return whole.buffer;
}

async function decodeKtx2(
  bytes: Uint8Array,
  format: keyof typeof VK_FORMATS,
  texelBytes: number,
): Promise<TextureData> {
  const file = read(bytes);
  const level = file.levels[0];
  const { pixelWidth: width, pixelHeight: height } = file;
  if (Number(file.vkFormat) !== VK_FORMATS[format] || file.supercompressionScheme !== KHR_SUPERCOMPRESSION_ZSTD) {
    throw new Error(`the image is not ${format.toUpperCase()} compressed with Zstandard`);
  }
  const plain = level && (await decompress(level.levelData));
  if (plain?.byteLength !== texelBytes * width * height) throw new Error('the image has the wrong size');
  return { format, width, height, texels: new Uint32Array(plain) };
}

/** All but `hdr` are RGBA8. The last two are the page's maps of those names. */
export async function loadImage(
  views: BufferViews,
  stored: Stored,
  kind: 'hdr' | 'amounts' | 'specular' | 'moreHighlights',
): Promise<TextureData> {
  const bytes = await views.bufferView(stored.bufferView);
  const format = kind === 'hdr' ? 'rgb9e5' : 'rgba8';
  if (stored.encoding !== 'predictive') return decodeKtx2(bytes, format, 4);
  const image = await decodePlanes(bytes);
  const texels =
    kind === 'hdr'
      ? restoreHdr(image)
      : kind === 'amounts'
        ? restoreAmounts(image)
        : restoreCodes(image, kind === 'specular');
  return { format, width: image.width, height: image.height, texels: await texels };
}

/** Its `texels` are blocks. */
export async function loadBlocks(views: BufferViews, stored: Stored, format: BlockFormat): Promise<TextureData> {
  return decodeKtx2(await views.bufferView(stored.bufferView), format, 1);
}

/** The bytes as they would be without an encoding, in a buffer of their own. */
export async function loadTable(views: BufferViews, stored: Stored): Promise<ArrayBuffer> {
  const bytes = await views.bufferView(stored.bufferView);
  if (stored.encoding === 'predictive') return (await restoreProbes(await decodePlanes(bytes))).buffer;
  return stored.encoding === 'zstd' ? decompress(bytes) : new Uint8Array(bytes).buffer;
}
