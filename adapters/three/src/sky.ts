import {
  Color,
  DataTexture,
  DataUtils,
  EquirectangularReflectionMapping,
  HalfFloatType,
  LinearFilter,
  LinearSRGBColorSpace,
  RepeatWrapping,
  RGBAFormat,
  type Texture,
} from 'three';
import type { Lighting } from '../../shared/format.js';
import { loadImage } from '../../shared/images.js';
import type { Engine } from '../../shared/pages.js';

export interface Sky {
  radiance: Color;
  picture?: Texture;
}

// Exact, since both have five bits of exponent with the same bias.
function halfFloatsFromRgb9e5(texels: Uint32Array): Uint16Array {
  const table = Uint16Array.from({ length: 32 << 9 }, (_, i) =>
    DataUtils.toHalfFloat((i & 511) * 2 ** ((i >> 9) - 24)),
  );
  const halves = new Uint16Array(4 * texels.length).fill(DataUtils.toHalfFloat(1));
  texels.forEach((bits, i) => {
    for (let c = 0; c < 3; c++) halves[4 * i + c] = table[((bits >>> 27) << 9) | ((bits >>> (9 * c)) & 511)] ?? 0;
  });
  return halves;
}

/** Throws if the picture is damaged. */
export async function loadSky(engine: Engine<Texture>, stored: Lighting['sky']): Promise<Sky> {
  const radiance = new Color(...(stored?.radiance ?? [0, 0, 0]));
  if (!stored?.picture) return { radiance };
  const { texels, width, height } = await loadImage(engine, stored.picture, 'hdr');
  // three.js draws a background into a cube map of the same type, and WebGL cannot draw into RGB9E5.
  const picture = new DataTexture(halfFloatsFromRgb9e5(texels), width, height, RGBAFormat, HalfFloatType);
  picture.mapping = EquirectangularReflectionMapping;
  picture.colorSpace = LinearSRGBColorSpace;
  picture.minFilter = picture.magFilter = LinearFilter;
  picture.wrapS = RepeatWrapping;
  picture.flipY = true;
  picture.needsUpdate = true;
  return { radiance: radiance.multiplyScalar(stored.picture.scale), picture };
}
