// Packs probes into integer textures, so that a pixel reads each of its eight in three fetches.
import type { StoredProbes } from '../../shared/format.js';

export const FLOATS_PER_PROBE = 36;
export const WORDS_PER_PROBE = 8;
/** Each bilinear read of a 16 × 16 visibility tile starts at one of this many texels a side. */
export const QUADS_A_SIDE = 15;
/** No coefficient of a positive function is more than √5 times its first. */
export const LARGEST_RATIO = 2.25;
export const LEAF = 0x80000000;
export const MAX_LEVEL = 5;

const TILE_SIDE = 16;

function toByte(value: number): number {
  return Math.round(127 * Math.min(Math.max(value, -1), 1)) + 127;
}

/**
 * Two texels of 16 bytes for each probe: its first coefficient as three 8-bit mantissas and their exponent; its offset,
 * and a byte with its reflection probe, plus 128 if it is valid; and its other eight coefficients as fractions of the first.
 */
export function packHarmonics(floats: Float32Array, packed: Uint32Array, reflectionOfProbe?: Uint8Array): void {
  const bytes = new Uint8Array(packed.buffer);
  for (let from = 0, to = 0; from < floats.length; from += FLOATS_PER_PROBE, to += 4 * WORDS_PER_PROBE) {
    const at = (index: number): number => floats[from + index] ?? 0;
    const exponent = Math.min(Math.max(Math.ceil(Math.log2(Math.max(at(0), at(1), at(2), 1e-30))), -100), 100);
    bytes[to + 3] = exponent + 127;
    bytes[to + 7] = (at(15) > 0 ? 128 : 0) + ((reflectionOfProbe?.[from / FLOATS_PER_PROBE] ?? 63) & 63);
    for (let channel = 0; channel < 3; channel++) {
      // The mantissa holds a square root, which keeps a faint channel of a strong colour.
      const root = Math.round(255 * Math.sqrt(Math.max(at(channel), 0) / 2 ** exponent));
      const first = (root / 255) ** 2 * 2 ** exponent;
      bytes[to + channel] = root;
      bytes[to + 4 + channel] = toByte(2 * at(4 * channel + 3));
      for (let i = 1; i < 9; i++) {
        bytes[to + 8 + 8 * channel + i - 1] = toByte(first > 0 ? at(4 * i + channel) / (LARGEST_RATIO * first) : 0);
      }
    }
  }
}

/** Gives each texel of the result the four walls that a bilinear read from there blends. */
export function gatherWalls(
  walls: Uint32Array,
  width: number,
  height: number,
): { quads: Uint32Array; size: [number, number] } {
  const [columns, rows] = [Math.floor(width / TILE_SIDE) * QUADS_A_SIDE, Math.floor(height / TILE_SIDE) * QUADS_A_SIDE];
  const quads = new Uint32Array(4 * columns * rows);
  for (let y = 0, to = 0; y < rows; y++) {
    for (let x = 0; x < columns; x++) {
      const from = (y + Math.floor(y / QUADS_A_SIDE)) * width + x + Math.floor(x / QUADS_A_SIDE);
      quads[to++] = walls[from] ?? 0;
      quads[to++] = walls[from + 1] ?? 0;
      quads[to++] = walls[from + width] ?? 0;
      quads[to++] = walls[from + width + 1] ?? 0;
    }
  }
  return { quads, size: [columns, rows] };
}

export function countProbes(stored: StoredProbes): number {
  return stored.counts[0] * stored.counts[1] * stored.counts[2] + (stored.tree?.probes ?? 0);
}
