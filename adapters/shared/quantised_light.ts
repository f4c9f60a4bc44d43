// Turns planes back into light, as src/kiln/io/lighting/quantised_light.cpp does. Each function throws if it is given
// the wrong planes.
import { paced } from './pacing.js';
import type { Planes } from './predictive.js';

const LARGEST_TEXEL = 65408;
const CODE_STEP = 3;
const TEXELS_A_STEP = 1 << 15;

function expectPlanes({ planes }: Planes, least: number, most: number): Int16Array[] {
  if (planes.length < least || planes.length > most) throw new Error(`the image has ${planes.length} planes`);
  return planes;
}

function putColour({ step, black }: Planes, grey: number, red: number, blue: number, into: Float64Array): void {
  const green = grey - (red + 1.5 * blue) / 4;
  const r = Math.exp((green + red) * (Math.LN2 / step)) - 1;
  const g = Math.exp(green * (Math.LN2 / step)) - 1;
  const b = Math.exp((green + 1.5 * blue) * (Math.LN2 / step)) - 1;
  const added = (r + g + b) / 15;
  into[0] = Math.max(r - added, 0) * black;
  into[1] = Math.max(g - added, 0) * black;
  into[2] = Math.max(b - added, 0) * black;
}

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

function packRgb9e5(colour: Float64Array): number {
  const r = Math.min(colour[0]!, LARGEST_TEXEL);
  const g = Math.min(colour[1]!, LARGEST_TEXEL);
  const b = Math.min(colour[2]!, LARGEST_TEXEL);
  // A little more than the largest, whose mantissa may round up into the next exponent.
  float[0] = Math.max(r, g, b) * (1 + 1 / 1022);
  const exponent = Math.min(Math.max((floatBits[0]! >> 23) - 111, 0), 31);
  floatBits[0] = (151 - exponent) << 23;
  const scale = float[0];
  return (r * scale + 0.5) | ((g * scale + 0.5) << 9) | ((b * scale + 0.5) << 18) | (exponent << 27);
}

const pullOf = (difference: number): number => (difference >= -1 && difference <= 1 ? difference : 0);

function smoothedAt(plane: Int16Array, i: number, west: number, east: number, north: number, south: number): number {
  const own = plane[i]!;
  const across = pullOf(plane[west]! - own) + pullOf(plane[east]! - own);
  return own + (across + pullOf(plane[north]! - own) + pullOf(plane[south]! - own)) / 8;
}

function restoreRow(image: Planes, y: number, texels: Uint32Array): void {
  const { width, height } = image;
  const [grey, red, blue] = image.planes as [Int16Array, Int16Array, Int16Array];
  const colour = new Float64Array(3);
  for (let x = 0, i = y * width; x < width; x++, i++) {
    if (grey[i] === 0) continue;
    const west = x > 0 ? i - 1 : i;
    const east = x + 1 < width ? i + 1 : i;
    const north = y > 0 ? i - width : i;
    const south = y + 1 < height ? i + width : i;
    putColour(
      image,
      smoothedAt(grey, i, west, east, north, south),
      smoothedAt(red, i, west, east, north, south),
      smoothedAt(blue, i, west, east, north, south),
      colour,
    );
    texels[i] = packRgb9e5(colour);
  }
}

/** In RGB9E5. */
export async function restoreHdr(image: Planes): Promise<Uint32Array<ArrayBuffer>> {
  expectPlanes(image, 3, 3);
  const texels = new Uint32Array(image.width * image.height);
  await paced(image.height, 1, (y) => restoreRow(image, y, texels));
  return texels;
}

/** In RGBA8. */
export async function restoreAmounts(image: Planes): Promise<Uint32Array<ArrayBuffer>> {
  const planes = expectPlanes(image, 1, 4);
  const bytes = new Uint8ClampedArray(4 * image.width * image.height).fill(255);
  for (let c = 0; c < Math.max(planes.length, 3); c++) {
    const plane = planes[c % planes.length]!;
    await paced(plane.length, TEXELS_A_STEP, (from, to) => {
      for (let i = from; i < to; i++) bytes[4 * i + c] = 2 * plane[i]!;
    });
  }
  return new Uint32Array(bytes.buffer);
}

/** Two 16-bit codes a texel. */
export async function restoreCodes(image: Planes, withProbes: boolean): Promise<Uint32Array<ArrayBuffer>> {
  const planes = expectPlanes(image, 4, 4);
  const codes = new Uint16Array(2 * image.width * image.height);
  for (const k of [0, 1]) {
    const [labels, amounts, bits] = [planes[2 * k]!, planes[2 * k + 1]!, withProbes && k === 0 ? 12 : 10];
    await paced(labels.length, TEXELS_A_STEP, (from, to) => {
      for (let i = from; i < to; i++) codes[2 * i + k] = labels[i]! + ((CODE_STEP * amounts[i]!) << bits);
    });
  }
  return new Uint32Array(codes.buffer);
}

/** 36 floats a probe. */
export async function restoreProbes(image: Planes): Promise<Float32Array<ArrayBuffer>> {
  const planes = expectPlanes(image, 31, 31);
  const floats = new Float32Array(36 * image.width * image.height);
  const first = new Float64Array(3);
  await paced(floats.length / 36, 1, (i) => {
    const at = (plane: number): number => planes[plane]![i]!;
    putColour(image, at(0), at(1), at(2), first);
    floats.set(first, 36 * i);
    for (let k = 1; k < 9; k++) {
      floats[36 * i + 4 * k] = (first[0]! * (at(3 * k) + at(3 * k + 1))) / 64;
      floats[36 * i + 4 * k + 1] = (first[1]! * at(3 * k)) / 64;
      floats[36 * i + 4 * k + 2] = (first[2]! * (at(3 * k) + at(3 * k + 2))) / 64;
    }
    for (let k = 0; k < 4; k++) floats[36 * i + 4 * k + 3] = at(27 + k) / 256;
  });
  return floats;
}
