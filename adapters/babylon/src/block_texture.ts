import { Texture } from '@babylonjs/core/Materials/Textures/texture.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { BlockFormat, PackedImage } from '../../shared/images.js';

const GL_FORMATS = { bc6h: 0x8e8f, astc: 0x93b0 };
const KTX_IDENTIFIER = [0x58544bab, 0xbb313120, 0x0a1a0a0d];

let serial = 0;

export function supportsBlocks(scene: Scene, format: BlockFormat): boolean {
  const caps = scene.getEngine().getCaps();
  const astc = caps.astc as Partial<WEBGL_compressed_texture_astc> | undefined;
  return Boolean(format === 'bc6h' ? caps.bptc : astc?.getSupportedProfiles?.().includes('hdr'));
}

/** Babylon.js takes compressed blocks only from a file, so they are wrapped in the header of KTX 1. */
export function blockTexture(scene: Scene, format: BlockFormat, { width, height, texels }: PackedImage): Texture {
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
