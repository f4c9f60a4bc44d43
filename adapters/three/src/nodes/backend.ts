import { HalfFloatType, RenderTarget, REVISION } from 'three/webgpu';
import type { BlockFormat } from '../../../shared/engine.js';
import type { Backend } from '../backend.js';
import { webGlSupportsBlocks } from '../textures.js';
import { flameMaterial } from './flames.js';
import { shade } from './shading.js';

interface Gpu {
  requestAdapter(): Promise<{ features: ReadonlySet<string> } | null>;
}

/** The first release that is known to upload BC6H to WebGPU. */
const REVISION_WITH_BC6H = 188;

// The renderer may end up on either back end, so both must take the format. WebGPU has no ASTC HDR.
async function supportsBlocks(format: BlockFormat): Promise<boolean> {
  if (format !== 'bc6h' || parseInt(REVISION) < REVISION_WITH_BC6H || !webGlSupportsBlocks(format)) return false;
  const adapter = await (navigator as { gpu?: Gpu }).gpu?.requestAdapter();
  return adapter?.features.has('texture-compression-bc') ?? true;
}

export const NODES: Backend = {
  shadesInWorld: true,
  drawsTopDown: (renderer) => 'isWebGPUBackend' in (renderer as unknown as { backend: object }).backend,
  supportsBlocks,
  shade,
  flameMaterial,
  renderTarget: () => new RenderTarget(1, 1, { type: HalfFloatType, samples: 4 }),
};
