// React Three Fiber, in strict mode. KILN_ENGINES chooses among the names, as in engines.test.ts.
import assert from 'node:assert/strict';
import { after, describe, it } from 'node:test';
import { assertNear, openEngine } from './engine.js';
import { bake, documentOf, lightNode, sampleProbes, tiles } from './scenes.js';

const alias = {
  '@react-three/fiber': 'fiber-oldest',
  react: 'react-oldest',
  'react-dom': 'react-dom-oldest',
  three: 'three-oldest',
};
const ENGINES = {
  'three.js WebGLRenderer in React': {},
  'three.js WebGPURenderer on WebGPU in React': { api: 'webgpu' },
  'oldest three.js WebGLRenderer in the oldest React': { alias },
};

const nodes = [{ mesh: 0, scale: [1, 1, 3] }, lightNode(0, [0, 0, 0], { kiln_group: 'sun' })];
const file = bake(tiles({ nodes, lights: [{ type: 'directional', intensity: Math.PI / 2 }] }));
const POINTS = [
  [-2, -2],
  [2, -2],
  [2, 2],
];

for (const [name, options] of Object.entries(ENGINES)) {
  if (!new RegExp(process.env.KILN_ENGINES ?? '').test(name)) continue;
  await describe(name, async () => {
    const engine = await openEngine({ page: 'react.tsx', ...options });
    after(engine.close);
    const show = (...levels) => engine.radiance(file, POINTS, { levels });

    it('shows one file twice, each with its own weights, and lights a child by the probes', async () => {
      const [lux] = sampleProbes(file, [0, 0.42, 2], [0, 1, 0]);
      for (const sun of [0.5, 1.5]) {
        const [left, right, guest] = await show({ x: -2 }, { x: 2, groups: { sun }, guest: true });
        assertNear(left, 0.25);
        assertNear(right, 0.25 * sun);
        assertNear(guest, (sun * lux) / Math.PI);
      }
      assertNear((await show({ x: -2 }, { x: 2 }))[1], 0.25);
    });

    it("sets the file's own exposure", async () => {
      const { exposure } = documentOf(file).extensions.KILN_lighting;
      assertNear((await show({ x: -2, exposure: 'metered' }))[0], 0.25 * exposure);
    });

    it('shows a plain sky at the exposure', async () => {
      // To an orthographic camera, WebGLRenderer shows a background only in the middle.
      const levels = [{ x: -2, sky: true, exposure: 0.01 }];
      assertNear((await engine.radiance(bake(tiles(), '--sky 10,20,40'), [[0, 0]], { levels }))[0], [0.1, 0.2, 0.4]);
    });

    it("works with drei's useGLTF and Clone", async () => {
      const [left, right] = await show({ x: -2, way: 'gltf', groups: { sun: 2 } }, { x: 2, way: 'clone' });
      assertNear(left, 0.5);
      assertNear(right, 0.25);
      await show({ x: 0, way: 'gltf' });
    });

    it('frees its textures on unmount, and shows the level again', async () => {
      const count = async (...levels) => (await show(...levels), (await engine.evaluate('countGpuObjects()')).Texture);
      const before = await count();
      assert.ok((await count({ x: -2 })) > before);
      assert.equal(await count(), before);
      assertNear((await show({ x: -2 }))[0], 0.25);
    });
  });
}
