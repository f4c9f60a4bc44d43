import { Constants } from '@babylonjs/core/Engines/constants.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { RawTexture2DArray } from '@babylonjs/core/Materials/Textures/rawTexture2DArray.js';
import { Texture } from '@babylonjs/core/Materials/Textures/texture.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { BlockFormat, TextureData, Textures } from '../../shared/engine.js';

const GL_FORMATS = { bc6h: 0x8e8f, astc: 0x93b0 };
const KTX_IDENTIFIER = [0x58544bab, 0xbb313120, 0x0a1a0a0d];

/** Anisotropic filtering, which is on by default, would read past a chart's edge. */
export const BILINEAR_ONLY = { anisotropicFilteringLevel: 1 };

let serial = 0;

function supportsBlocks(scene: Scene, format: BlockFormat): boolean {
  const caps = scene.getEngine().getCaps();
  const astc = caps.astc as Partial<WEBGL_compressed_texture_astc> | undefined;
  return Boolean(format === 'bc6h' ? caps.bptc : astc?.getSupportedProfiles?.().includes('hdr'));
}

// Babylon.js takes compressed blocks only from a file, so they are wrapped in the header of KTX 1.
function blockTexture(scene: Scene, format: BlockFormat, { width, height, texels }: TextureData): Texture {
  const header = [...KTX_IDENTIFIER, 0x04030201, 0, 1, 0, GL_FORMATS[format], 0x1908, width, height, 0, 0, 1, 1, 0];
  const file = new Uint32Array(header.length + 1 + texels.length);
  file.set([...header, texels.byteLength]);
  file.set(texels, header.length + 1);
  return new Texture(`data:kiln-page-${serial++}.ktx`, scene, {
    buffer: new Uint8Array(file.buffer),
    forcedExtension: '.ktx',
    noMipmap: true,
    invertY: true,
    samplingMode: Texture.BILINEAR_SAMPLINGMODE,
    gammaSpace: false,
  });
}

// A raw texture's own clone forgets how it is read, and a material's clone clones its textures.
function keepSettingsInClones(texture: Texture): Texture {
  texture.clone = () => {
    const { level, coordinatesIndex, gammaSpace, anisotropicFilteringLevel } = texture;
    const clone = RawTexture.prototype.clone.call(texture);
    return keepSettingsInClones(
      Object.assign(clone, { level, coordinatesIndex, gammaSpace, anisotropicFilteringLevel }),
    );
  };
  return texture;
}

function rawTexture(scene: Scene, { format, width, height, layers, tiles = false, texels }: TextureData): Texture {
  // On WebGPU, Babylon.js would pad each texel of an RGB format to four values.
  const packed = scene.getEngine().isWebGPU ? Constants.TEXTUREFORMAT_RGBA : Constants.TEXTUREFORMAT_RGB;
  const [data, channels, type] =
    format === 'rgb9e5'
      ? [texels, packed, Constants.TEXTURETYPE_UNSIGNED_INT_5_9_9_9_REV]
      : format === 'rgba8'
        ? [new Uint8Array(texels.buffer), Constants.TEXTUREFORMAT_RGBA, Constants.TEXTURETYPE_UNSIGNED_BYTE]
        : [texels, Constants.TEXTUREFORMAT_RGBA_INTEGER, Constants.TEXTURETYPE_UNSIGNED_INTEGER];
  const smooth = tiles ? Texture.TRILINEAR_SAMPLINGMODE : Texture.BILINEAR_SAMPLINGMODE;
  const sampling = format === 'rgba32ui' ? Texture.NEAREST_SAMPLINGMODE : smooth;
  const texture = layers
    ? new RawTexture2DArray(data, width, height, layers, channels, scene, false, false, sampling, type)
    : keepSettingsInClones(new RawTexture(data, width, height, channels, scene, tiles, false, sampling, type));
  texture.wrapU = texture.wrapV = tiles ? Texture.WRAP_ADDRESSMODE : Texture.CLAMP_ADDRESSMODE;
  texture.gammaSpace = false;
  return texture;
}

export function texturesOf(scene: Scene): Textures<BaseTexture> {
  return {
    create(data) {
      const { format } = data;
      const isBlocks = format === 'bc6h' || format === 'astc';
      return Object.assign(isBlocks ? blockTexture(scene, format, data) : rawTexture(scene, data), BILINEAR_ONLY);
    },
    refresh: (texture, { texels }) => (texture as RawTexture).update(texels),
    free: (texture) => texture.dispose(),
    supportsBlocks: (format) => supportsBlocks(scene, format),
  };
}
