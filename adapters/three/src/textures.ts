import {
  ClampToEdgeWrapping,
  CompressedTexture,
  DataArrayTexture,
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  LinearSRGBColorSpace,
  RepeatWrapping,
  RGB_BPTC_UNSIGNED_Format,
  RGBA_ASTC_4x4_Format,
  RGBAIntegerFormat,
  RGBFormat,
  SRGBColorSpace,
  type Texture,
  UnsignedInt5999Type,
  UnsignedIntType,
} from 'three';
import type { GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import type { BlockFormat, Loader, TextureData } from '../../shared/engine.js';
import type { Backend } from './backend.js';

// Gutters are made for bilinear reads of the top level.
function bilinear(texture: Texture, colourSpace: string): Texture {
  texture.colorSpace = colourSpace;
  texture.minFilter = texture.magFilter = LinearFilter;
  texture.wrapS = texture.wrapT = ClampToEdgeWrapping;
  texture.generateMipmaps = false;
  texture.needsUpdate = true;
  return texture;
}

export function createTexture({ format, width, height, layers, tiles, texels }: TextureData): Texture {
  const bytes = new Uint8Array(texels.buffer, texels.byteOffset, texels.byteLength);
  if (format === 'bc6h' || format === 'astc') {
    const own = format === 'bc6h' ? RGB_BPTC_UNSIGNED_Format : RGBA_ASTC_4x4_Format;
    return bilinear(new CompressedTexture([{ data: bytes, width, height }], width, height, own), LinearSRGBColorSpace);
  }
  const data = format === 'rgba8' ? bytes : texels;
  const texture = layers ? new DataArrayTexture(data, width, height, layers) : new DataTexture(data, width, height);
  if (format === 'rgba32ui')
    return Object.assign(texture, { format: RGBAIntegerFormat, type: UnsignedIntType, needsUpdate: true });
  if (format === 'rgb9e5') Object.assign(texture, { format: RGBFormat, type: UnsignedInt5999Type });
  const tiling = { wrapS: RepeatWrapping, wrapT: RepeatWrapping, minFilter: LinearMipmapLinearFilter };
  return Object.assign(bilinear(texture, LinearSRGBColorSpace), tiles && { ...tiling, generateMipmaps: true });
}

let supported: Record<BlockFormat, boolean> | undefined;

/** A loader has no renderer to ask, so this asks a context of its own, once. */
export function webGlSupportsBlocks(format: BlockFormat): boolean {
  if (!supported) {
    const gl = typeof OffscreenCanvas === 'undefined' ? null : new OffscreenCanvas(1, 1).getContext('webgl2');
    supported = {
      bc6h: Boolean(gl?.getExtension('EXT_texture_compression_bptc')),
      astc: gl?.getExtension('WEBGL_compressed_texture_astc')?.getSupportedProfiles().includes('hdr') ?? false,
    };
  }
  return supported[format];
}

export function threeLoader(parser: GLTFParser, backend: Backend): Loader<Texture> {
  return {
    bufferView: async (index) => new Uint8Array((await parser.getDependency('bufferView', index)) as ArrayBuffer),
    textures: texturesOf(backend),
    async fallbackTexture(fallback) {
      const texture = (await parser.getDependency('texture', fallback.texture)) as Texture | null;
      if (!texture) throw new Error(`the lightmap in texture ${fallback.texture} cannot be decoded`);
      return bilinear(texture.clone(), SRGBColorSpace);
    },
    warn: (message) => console.warn(message),
  };
}

// Apart, so that it does not keep the parser alive.
function texturesOf(backend: Backend): Loader<Texture>['textures'] {
  return {
    create: createTexture,
    refresh: (texture) => void (texture.needsUpdate = true),
    free: (texture) => texture.dispose(),
    supportsBlocks: (format) => backend.supportsBlocks(format),
  };
}
