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
