// One table of pixel cases, on each engine and back end. KILN_ENGINES is a pattern that chooses among them by name.
import { after, describe } from 'node:test';
import { showsInBabylon } from './cases/babylon.js';
import { showsEffects } from './cases/effects.js';
import { showsLightmaps } from './cases/lightmaps.js';
import { showsMaps } from './cases/maps.js';
import { showsProbes } from './cases/probes.js';
import { showsReflections } from './cases/reflections.js';
import { holdsUp } from './cases/scale.js';
import { showsInNodeMaterials, showsInThree, showsInWebGlRenderer } from './cases/three.js';
import { openEngine } from './engine.js';

const webGlRenderer = { page: 'three_webgl.ts', own: [showsInThree, showsInWebGlRenderer], restores: true };
const nodes = { page: 'three_nodes.ts', own: [showsInThree, showsInNodeMaterials], restores: true };
const babylon = { page: 'babylon.ts', own: [showsInBabylon], variants: [{ leftHanded: true }] };
const oldestThree = { alias: { three: 'three-oldest' } };
const oldestBabylon = {
  alias: { '@babylonjs/core': 'babylon-core-oldest', '@babylonjs/loaders': 'babylon-loaders-oldest' },
};

const ENGINES = {
  'three.js WebGLRenderer': webGlRenderer,
  'three.js WebGPURenderer on WebGPU': { ...nodes, api: 'webgpu' },
  'three.js WebGPURenderer on WebGL 2': nodes,
  'Babylon.js on WebGL 2': { ...babylon, restores: true },
  'Babylon.js on WebGPU': { ...babylon, api: 'webgpu' },
  'oldest three.js WebGLRenderer': { ...webGlRenderer, ...oldestThree },
  // It has no BC6H, and leaves its uniform buffers to the garbage collector.
  'oldest three.js WebGPURenderer on WebGPU': {
    ...nodes,
    ...oldestThree,
    api: 'webgpu',
    hasBlocks: false,
    freesBuffers: false,
  },
  'oldest Babylon.js on WebGL 2': { ...babylon, ...oldestBabylon },
};

for (const [name, { own, variants = [], restores, freesBuffers, hasBlocks = true, ...page }] of Object.entries(
  ENGINES,
)) {
  if (!new RegExp(process.env.KILN_ENGINES ?? '').test(name)) continue;
  await describe(name, async () => {
    const engine = await openEngine(page);
    after(engine.close);
    showsLightmaps(engine, hasBlocks);
    for (const cases of [showsMaps, showsProbes, showsEffects, ...own]) cases(engine);
    showsReflections(engine, [{}, { clone: true }, ...variants]);
    holdsUp(engine, { restores, freesBuffers });
  });
}
