import { HalfFloatType, WebGLRenderTarget } from 'three';
import type { Backend } from '../backend.js';
import { webGlSupportsBlocks } from '../textures.js';
import { flameMaterial } from './flames.js';
import { shade } from './shading.js';

export const WEBGL: Backend = {
  shadesInWorld: false,
  drawsTopDown: () => false,
  supportsBlocks: webGlSupportsBlocks,
  shade,
  flameMaterial,
  renderTarget: () => new WebGLRenderTarget(1, 1, { type: HalfFloatType, samples: 4 }),
};
