import {
  ClampToEdgeWrapping,
  CompressedTexture,
  DataTexture,
  LinearFilter,
  LinearSRGBColorSpace,
  RGB_BPTC_UNSIGNED_Format,
  RGBA_ASTC_4x4_Format,
  RGBFormat,
  SRGBColorSpace,
  type Texture,
  UnsignedInt5999Type,
} from 'three';
import type { GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import type { StoredPage } from '../../shared/format.js';
import { loadImage, type BlockFormat } from '../../shared/images.js';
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
    const { texels, width, height } = await loadImage(engine, stored, 'amounts');
    maps[name] = bilinear(new DataTexture(new Uint8Array(texels.buffer), width, height), LinearSRGBColorSpace);
  }
  return maps;
}

let supported: Record<BlockFormat, boolean> | undefined;

// A loader has no renderer to ask, so this asks a context of its own, once.
function supportsBlocks(format: BlockFormat): boolean {
  if (!supported) {
    const gl = typeof OffscreenCanvas === 'undefined' ? null : new OffscreenCanvas(1, 1).getContext('webgl2');
    supported = {
      bc6h: Boolean(gl?.getExtension('EXT_texture_compression_bptc')),
      astc: gl?.getExtension('WEBGL_compressed_texture_astc')?.getSupportedProfiles().includes('hdr') ?? false,
    };
  }
  return supported[format];
}

export function threeEngine(parser: GLTFParser): Engine<Texture> {
  return {
    bufferView: async (index) => new Uint8Array((await parser.getDependency('bufferView', index)) as ArrayBuffer),
    hdrTexture: ({ texels, width, height }) =>
      bilinear(new DataTexture(texels, width, height, RGBFormat, UnsignedInt5999Type), LinearSRGBColorSpace),
    supportsBlocks,
    blockTexture(format, { texels, width, height }) {
      const levels = [{ data: new Uint8Array(texels.buffer), width, height }];
      const own = format === 'bc6h' ? RGB_BPTC_UNSIGNED_Format : RGBA_ASTC_4x4_Format;
      return bilinear(new CompressedTexture(levels, width, height, own), LinearSRGBColorSpace);
    },
    async fallbackTexture(fallback) {
      const texture = (await parser.getDependency('texture', fallback.texture)) as Texture | null;
      if (!texture) throw new Error(`the lightmap in texture ${fallback.texture} cannot be decoded`);
      return bilinear(texture.clone(), SRGBColorSpace);
    },
    warn: (message) => console.warn(message),
  };
}
