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
import type { BufferViews } from '../../shared/engine.js';
import type { Lighting } from '../../shared/format.js';
import { loadImage } from '../../shared/images.js';
import { paced } from '../../shared/pacing.js';

export interface Sky {
  radiance: Color;
  picture?: Texture;
}

// Exact, since both have five bits of exponent with the same bias.
async function halfFloatsFromRgb9e5(texels: Uint32Array): Promise<Uint16Array> {
  const table = Uint16Array.from({ length: 32 << 9 }, (_, i) =>
    DataUtils.toHalfFloat((i & 511) * 2 ** ((i >> 9) - 24)),
  );
  const [halves, one] = [new Uint16Array(4 * texels.length), DataUtils.toHalfFloat(1)];
  await paced(texels.length, 1 << 14, (from, to) => {
    for (let i = from; i < to; i++) {
      const bits = texels[i]!;
      for (let c = 0; c < 3; c++) halves[4 * i + c] = table[((bits >>> 27) << 9) | ((bits >>> (9 * c)) & 511)]!;
      halves[4 * i + 3] = one;
    }
  });
  return halves;
}

// three.js draws a background into a cube map of the same type, and WebGL cannot draw into RGB9E5.
function panorama(halves: Uint16Array, width: number, height: number): Texture {
  const picture = new DataTexture(halves, width, height, RGBAFormat, HalfFloatType);
  picture.mapping = EquirectangularReflectionMapping;
  picture.colorSpace = LinearSRGBColorSpace;
  picture.minFilter = picture.magFilter = LinearFilter;
  picture.wrapS = RepeatWrapping;
  picture.flipY = true;
  picture.needsUpdate = true;
  return picture;
}

/** Throws if the picture is damaged. */
export async function loadSky(views: BufferViews, stored: Lighting['sky']): Promise<Sky> {
  const radiance = new Color(...(stored?.radiance ?? [0, 0, 0]));
  if (!stored?.picture) return { radiance };
  const { texels, width, height } = await loadImage(views, stored.picture, 'hdr');
  const picture = panorama(await halfFloatsFromRgb9e5(texels), width, height);
  return { radiance: radiance.multiplyScalar(stored.picture.scale), picture };
}

/** For a scene. A plain sky becomes a picture too, since WebGLRenderer neither exposes nor tone-maps a colour. */
export function backgroundOf({ radiance, picture }: Sky): { background: Texture; backgroundIntensity: number } {
  if (picture) return { background: picture, backgroundIntensity: radiance.g };
  const peak = Math.max(...radiance);
  const texel = [...radiance, peak].map((value) => DataUtils.toHalfFloat(value / peak || 0));
  return { background: panorama(Uint16Array.of(...texel, ...texel), 2, 1), backgroundIntensity: peak };
}
