// Glitter's textures, as src/kiln/effects/glitter.cpp makes them. testing/effects.test.ts holds the two together.
import { type Inputs, type TextureData, vec4 } from '../engine.js';
import { isPauseDue, paced, pause } from '../pacing.js';
import { smoothstep } from './fire.js';

/** Each setting's default, least and most. */
export const GLITTER_NUMBERS = {
  scale: [1, 1e-6, 1e6],
  tile: [1.6, 1e-6, 1e6],
  flecks: [50, 0, 10000],
  sparkleSize: [0.1, 1e-6, 1e6],
  sparkleAmount: [5, 0, 100],
  speed: [1, 0.1, 10],
  sparkleTint: [30, 0, 100],
  sparkleBrightness: [100, 0, 1000],
  layers: [2, 1, 3],
} as const;

export type Glitter = Record<keyof typeof GLITTER_NUMBERS, number> & { random: boolean };

const FLECK_SIDE = 128;
const SPARKLE_ALPHA = 230;
const SPARKLES_PER_TILE = 75;

function mixBits(bits: number): number {
  const once = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

function randomPoint(pattern: number, index: number): [number, number, number] {
  const key = mixBits((mixBits(pattern) + Math.imul(0x9e3779b9, index + 1)) | 0);
  const along = (axis: number): number => (mixBits((key + axis) | 0) >>> 8) / 2 ** 24;
  return [along(1), along(2), along(3)];
}

/** Calls `paint` for the texels within `radius` of a point, across the square's edges. */
function paintDisc(side: number, u: number, v: number, radius: number, paint: (i: number, away: number) => void): void {
  for (let y = Math.floor(v * side - radius); y <= v * side + radius; y++) {
    for (let x = Math.floor(u * side - radius); x <= u * side + radius; x++) {
      const away = Math.hypot(x + 0.5 - u * side, y + 0.5 - v * side);
      if (away <= radius) paint((y & (side - 1)) * side + (x & (side - 1)), away);
    }
  }
}

/** Its red is the sparkles' alpha, and its green the flecks', repeated to fill it. */
export async function glitterTexture({ flecks, sparkleAmount, speed }: Glitter): Promise<TextureData> {
  const dots = new Uint8Array(FLECK_SIDE * FLECK_SIDE);
  await paced(Math.round(flecks), 1, (index) => {
    const [u, v, size] = randomPoint(0, index);
    paintDisc(FLECK_SIDE, u, v, 1.2 + size, (i, away) => {
      dots[i] = Math.max(dots[i]!, Math.round(255 * (1 - smoothstep((2 * away) / (1.2 + size) - 1))));
    });
  });

  const across = SPARKLES_PER_TILE * speed;
  let side = FLECK_SIDE;
  while (side < 1024 && side < 3 * across) side *= 2;
  const texels = new Uint32Array(side * side);
  // Discs overlap, so they are added until enough texels are covered.
  let wanted = Math.round((texels.length * sparkleAmount) / 100);
  const cover = (i: number): void => {
    if (texels[i] === 0) wanted--;
    texels[i] = SPARKLE_ALPHA;
  };
  for (let index = 0; wanted > 0; index++) {
    const [u, v] = randomPoint(1, index);
    paintDisc(side, u, v, side / across / 2, cover);
    if (index % 256 === 0 && isPauseDue()) await pause();
  }
  await paced(side, 1, (y) => {
    for (let x = 0; x < side; x++)
      texels[y * side + x]! |= dots[(y % FLECK_SIDE) * FLECK_SIDE + (x % FLECK_SIDE)]! << 8;
  });
  return { format: 'rgba8', width: side, height: side, tiles: true, texels };
}

export function glitterUniforms(glitter: Glitter): Inputs<unknown>['uniforms'] {
  const { scale, tile, sparkleSize, speed, layers, sparkleTint, sparkleBrightness, random } = glitter;
  const size = sparkleSize * scale;
  return {
    kilnGlitterTiles: vec4(tile * scale, SPARKLES_PER_TILE * size * speed, size, Math.round(layers)),
    kilnGlitterLook: vec4(sparkleTint / 100, sparkleBrightness / 100, +random),
  };
}
