import {
  ClampToEdgeWrapping,
  DataTexture,
  LinearFilter,
  LinearSRGBColorSpace,
  RGBFormat,
  SRGBColorSpace,
  type Texture,
  UnsignedInt5999Type,
} from 'three';
import type { GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import type { StoredPage } from '../../shared/format.js';
import { decodeImage } from '../../shared/ktx2.js';
import type { Engine } from '../../shared/pages.js';

// Gutters are made for bilinear reads of the top level.
function bilinear(texture: Texture, colourSpace: string): Texture {
  texture.colorSpace = colourSpace;
  texture.minFilter = texture.magFilter = LinearFilter;
  texture.wrapS = texture.wrapT = ClampToEdgeWrapping;
  texture.generateMipmaps = false;
  texture.needsUpdate = true;
  return texture;
}

/** The maps that a page has besides irradiance, if it was baked with them. */
export interface ExtraMaps {
  direction?: Texture;
  occlusion?: Texture;
  shadowMask?: Texture;
}

export async function loadExtraMaps(engine: Engine<Texture>, page: StoredPage): Promise<ExtraMaps> {
  const maps: ExtraMaps = {};
  for (const name of ['direction', 'occlusion', 'shadowMask'] as const) {
    const stored = page[name];
    if (!stored) continue;
    const { texels, width, height } = decodeImage(await engine.bufferView(stored.bufferView), 'RGBA8');
    maps[name] = bilinear(new DataTexture(new Uint8Array(texels.buffer), width, height), LinearSRGBColorSpace);
  }
  return maps;
}

export function threeEngine(parser: GLTFParser): Engine<Texture> {
  return {
    bufferView: async (index) => new Uint8Array((await parser.getDependency('bufferView', index)) as ArrayBuffer),
    hdrTexture: ({ texels, width, height }) =>
      bilinear(new DataTexture(texels, width, height, RGBFormat, UnsignedInt5999Type), LinearSRGBColorSpace),
    async fallbackTexture(fallback) {
      const texture = (await parser.getDependency('texture', fallback.texture)) as Texture | null;
      if (!texture) throw new Error(`the lightmap in texture ${fallback.texture} cannot be decoded`);
      return bilinear(texture.clone(), SRGBColorSpace);
    },
    warn: (message) => console.warn(message),
  };
}
