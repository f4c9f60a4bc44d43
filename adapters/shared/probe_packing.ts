// Packs probes into integer textures, so that a pixel reads each of its eight in three fetches.
import type { TextureData } from './engine.js';
import { paced } from './pacing.js';

export const FLOATS_PER_PROBE = 36;
export const WORDS_PER_PROBE = 8;
/** Each bilinear read of a 16 × 16 visibility tile starts at one of this many texels a side. */
const QUADS_A_SIDE = 15;
/** `kLargestRatio` in shaders/probes.glsl. */
const LARGEST_RATIO = 2.25;
const TILE_SIDE = 16;

function toByte(value: number): number {
  return Math.round(127 * Math.min(Math.max(value, -1), 1)) + 127;
}

/**
 * Two texels of 16 bytes for each probe: its first coefficient as three 8-bit mantissas and their exponent; its offset,
 * and a byte with its reflection probe, plus 128 if it is valid; and its other eight coefficients as fractions of the first.
 */
export function packHarmonics(
  floats: Float32Array,
  first: number,
  end: number,
  bytes: Uint8Array,
  reflectionOfProbe?: Uint8Array,
): void {
  for (let probe = first; probe < end; probe++) {
    const [from, to] = [FLOATS_PER_PROBE * probe, 4 * WORDS_PER_PROBE * probe];
    const at = (index: number): number => floats[from + index] ?? 0;
    const exponent = Math.min(Math.max(Math.ceil(Math.log2(Math.max(at(0), at(1), at(2), 1e-30))), -100), 100);
    bytes[to + 3] = exponent + 127;
    bytes[to + 7] = (at(15) > 0 ? 128 : 0) + ((reflectionOfProbe?.[probe] ?? 63) & 63);
    for (let channel = 0; channel < 3; channel++) {
      // The mantissa holds a square root, which keeps a faint channel of a strong colour.
      const root = Math.round(255 * Math.sqrt(Math.max(at(channel), 0) / 2 ** exponent));
      const constant = (root / 255) ** 2 * 2 ** exponent;
      bytes[to + channel] = root;
      bytes[to + 4 + channel] = toByte(2 * at(4 * channel + 3));
      for (let i = 1; i < 9; i++) {
        bytes[to + 8 + 8 * channel + i - 1] = toByte(
          constant > 0 ? at(4 * i + channel) / (LARGEST_RATIO * constant) : 0,
        );
      }
    }
  }
}

/** Gives each texel of the result the four walls that a bilinear read from there blends. */
export async function gatherWalls({ texels: walls, width, height }: TextureData): Promise<TextureData> {
  const [columns, rows] = [Math.floor(width / TILE_SIDE) * QUADS_A_SIDE, Math.floor(height / TILE_SIDE) * QUADS_A_SIDE];
  const quads = new Uint32Array(4 * columns * rows);
  await paced(rows, 1, (y) => {
    for (let x = 0, to = 4 * columns * y; x < columns; x++) {
      const from = (y + Math.floor(y / QUADS_A_SIDE)) * width + x + Math.floor(x / QUADS_A_SIDE);
      quads[to++] = walls[from] ?? 0;
      quads[to++] = walls[from + 1] ?? 0;
      quads[to++] = walls[from + width] ?? 0;
      quads[to++] = walls[from + width + 1] ?? 0;
    }
  });
  return { format: 'rgba32ui', width: columns, height: rows, texels: quads };
}
