import assert from 'node:assert/strict';
import { after, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { openEngine } from '../../testing/engine.js';
import { bake, documentOf, lightNode, tiles } from '../../testing/scenes.js';
import { assertDimAndBright, assertNear, dimAndBright, showsBakedLight } from '../../testing/suite.js';

const engine = await openEngine(fileURLToPath(new URL('page.ts', import.meta.url)));

describe('three.js', () => {
  after(engine.close);
  showsBakedLight(engine);

  it('carries the light over to a Lambert material', async () => {
    assertNear(
      (await engine.radiance(bake(tiles(), '--sky 1'), [[0, 0]], { environment: true, lambert: true }))[0],
      0.5,
    );
  });

  it('lets a normal map respond to baked direction', async () => {
    const file = bake(tiles(), '--sun 1,1,0:4 --directional');
    for (const x of [0, 0.6, -0.6]) {
      const y = Math.sqrt(1 - x * x);
      assertNear(
        (await engine.radiance(file, [[0, 0]], { bump: [x, y, 0] }))[0],
        (2 / Math.PI) * (x + y) * Math.SQRT1_2,
        0.005,
      );
    }
  });

  it('shadows a mixed light by its mask', async () => {
    const blade = { mesh: 0, translation: [0.5, 70, 0], scale: [0.4, 1, 1] };
    const nodes = [{ mesh: 0 }, blade, lightNode(0, [0, 0, 0], { kiln_mode: 'mixed' })];
    const [lit, shaded] = await engine.radiance(
      bake(tiles({ nodes, lights: [{ type: 'directional', intensity: Math.PI }] })),
      [
        [-0.5, 0],
        [0.5, 0],
      ],
    );
    assertNear(lit, 0.5);
    assertNear(shaded, 0, 0.002);
  });

  for (const layout of ['', '--texels-per-metre 7 --max-page 16']) {
    it(`gives each node of a shared mesh its own rectangle ${layout}`, async () => {
      const file = bake(dimAndBright(), `--share-meshes ${layout}`);
      assert.equal(documentOf(file).meshes.length, 1);
      await assertDimAndBright(engine, file);
    });
  }
});
