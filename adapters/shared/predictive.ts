// Decodes planes of whole numbers in Kiln's predictive encoding. src/kiln/io/image/predictive_codec.cpp writes them.
import { isPauseDue, pause } from './pacing.js';

export interface Planes {
  width: number;
  height: number;
  planes: Int16Array[];
  step: number;
  black: number;
}

const HEADER_BYTES = 32;
const MAGIC = 0x504e4c4b;
const MOST_NUMBERS_PER_BYTE = 6000;
const LABEL_BITS = 12;

// Where each kind of model starts. Those of sizes come first, with 48 for each context.
const SIGNS = 96 * 48;
const GUESSES = SIGNS + 27;
const LABEL_TREE = GUESSES + 192;

const bitsIn = (value: number): number => 32 - Math.clz32(value);
const signIndex = (value: number): number => (value > 0 ? 2 : value < 0 ? 0 : 1);

class RangeDecoder {
  // The range and the offset into it. An array holds them unsigned, where a field would need a boxed number.
  private readonly state = Uint32Array.of(0xffffffff, 0);
  // A chance of 0 in the low 16 bits, and a count of uses above them.
  private readonly models = new Int32Array(LABEL_TREE + (1 << LABEL_BITS));
  private next = HEADER_BYTES + 4;

  constructor(private readonly bytes: Uint8Array) {
    this.state[1] = new DataView(bytes.buffer, bytes.byteOffset).getUint32(HEADER_BYTES);
  }

  forget(): void {
    this.models.fill(1 << 15);
  }

  get isPastTheEnd(): boolean {
    return this.next > this.bytes.length;
  }

  bit(index: number): number {
    const { state, models } = this;
    const model = models[index]!;
    const zero = model & 0xffff;
    const shift = 2 + (model >> 18);
    const counted = model < 16 << 16 ? model + (1 << 16) : model;
    const split = Math.imul(state[0]! >>> 16, zero) >>> 0;
    let bit = 0;
    if (state[1]! >= split) {
      bit = 1;
      state[0]! -= split;
      state[1]! -= split;
      models[index] = counted - (zero >> shift);
    } else {
      state[0] = split;
      models[index] = counted + ((0xffff - zero) >> shift);
    }
    while (state[0]! < 1 << 24) {
      state[0]! <<= 8;
      state[1] = (state[1]! << 8) | (this.bytes[this.next++] ?? 0);
    }
    return bit;
  }
}

function decodeLabels(from: RangeDecoder, plane: Int16Array, surprises: Int16Array, width: number, y: number): void {
  for (let x = 0, i = y * width; x < width; x++, i++) {
    const north = y > 0 ? plane[i - width]! : x > 0 ? plane[i - 1]! : 0;
    const west = x > 0 ? plane[i - 1]! : north;
    const northWest = x > 0 && y > 0 ? plane[i - width - 1]! : north;
    const northEast = x + 1 < width && y > 0 ? plane[i - width + 1]! : north;
    const alike =
      +(west === north) + 2 * +(west === northWest) + 4 * +(north === northWest) + 8 * +(north === northEast);
    const context = GUESSES + alike + 16 * Math.min(Math.abs(surprises[i]!), 3);
    surprises[i] = 2;
    if (!from.bit(context)) {
      plane[i] = west;
      surprises[i] = +(west !== north);
    } else if (north !== west && !from.bit(context + 64)) {
      plane[i] = north;
    } else if (northEast !== west && northEast !== north && !from.bit(context + 128)) {
      plane[i] = northEast;
    } else {
      let node = 1;
      for (let bit = 0; bit < LABEL_BITS; bit++) node = 2 * node + from.bit(LABEL_TREE + node);
      plane[i] = node - (1 << LABEL_BITS);
      surprises[i] = 3;
    }
  }
}

function decodeAmounts(from: RangeDecoder, plane: Int16Array, surprises: Int16Array, width: number, y: number): void {
  for (let x = 0, i = y * width; x < width; x++, i++) {
    const north = y > 0 ? plane[i - width]! : x > 0 ? plane[i - 1]! : 0;
    const west = x > 0 ? plane[i - 1]! : north;
    const northWest = x > 0 && y > 0 ? plane[i - width - 1]! : north;
    const northEast = x + 1 < width && y > 0 ? plane[i - width + 1]! : north;
    const unrest = (x > 0 ? Math.abs(surprises[i - 1]!) : 0) + (y > 0 ? Math.abs(surprises[i - width]!) : 0);
    const activity = unrest + Math.abs(west - northWest) + Math.abs(north - northWest) + Math.abs(north - northEast);
    const top = bitsIn(activity) - 1;
    const level = activity < 4 ? activity : Math.min(2 * top + ((activity >> (top - 1)) & 1), 15);
    const surprise = surprises[i]!;
    const models = 48 * (6 * level + Math.min(bitsIn(Math.abs(surprise)), 5));
    let residual = 0;
    if (from.bit(models)) {
      const negative = from.bit(
        SIGNS + 9 * signIndex(west - north) + 3 * signIndex(northEast - north) + signIndex(surprise),
      );
      let bits = 0;
      while (bits < 15 && from.bit(models + 1 + bits)) bits++;
      residual = 1;
      for (let bit = bits - 1; bit >= 0; bit--)
        residual = 2 * residual + from.bit(models + (bit === bits - 1 ? 16 : 32) + bit);
      if (negative) residual = -residual;
    }
    surprises[i] = residual;
    plane[i] = Math.min(Math.max(west + north - northWest, Math.min(west, north)), Math.max(west, north)) + residual;
  }
}

/** Throws if the bytes are damaged. */
export async function decodePlanes(bytes: Uint8Array): Promise<Planes> {
  const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const word = (index: number): number => header.getUint32(4 * index, true);
  if (bytes.length < HEADER_BYTES + 4 || word(0) !== MAGIC)
    throw new Error('the image is not in the predictive encoding');
  const [width, height, count, labels] = [word(1), word(2), word(3), word(4)];
  const numbers = width * height * count;
  if (numbers === 0 || count > 32 || numbers > MOST_NUMBERS_PER_BYTE * bytes.length)
    throw new Error('the image has the wrong size');

  const from = new RangeDecoder(bytes);
  const surprises = new Int16Array(width * height);
  const planes = Array.from({ length: count }, () => new Int16Array(width * height));
  let checksum = 0x811c9dc5 | 0;
  const addToChecksum = (values: Uint16Array | Uint32Array): void => {
    let sum = checksum;
    for (let i = 0; i < values.length; i++) sum = Math.imul(sum ^ values[i]!, 0x01000193);
    checksum = sum;
  };
  addToChecksum(Uint32Array.of(word(6), word(7)));
  for (const [p, plane] of planes.entries()) {
    from.forget();
    for (let y = 0; y < height; y++) {
      ((labels >>> p) & 1 ? decodeLabels : decodeAmounts)(from, plane, surprises, width, y);
      if (from.isPastTheEnd) throw new Error('the image is cut short');
      addToChecksum(new Uint16Array(plane.buffer, 2 * y * width, width));
      if (isPauseDue()) await pause();
    }
  }
  if (checksum >>> 0 !== word(5)) throw new Error('the image is damaged');
  return { width, height, planes, step: header.getFloat32(24, true), black: header.getFloat32(28, true) };
}
