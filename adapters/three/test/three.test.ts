import assert from 'node:assert/strict';
import { after, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { openEngine } from '../../testing/engine.js';
import { bake, documentOf, tiles } from '../../testing/scenes.js';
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

  for (const layout of ['', '--texels-per-metre 7 --max-page 16']) {
    it(`gives each node of a shared mesh its own rectangle ${layout}`, async () => {
      const file = bake(dimAndBright(), `--share-meshes ${layout}`);
      assert.equal(documentOf(file).meshes.length, 1);
      await assertDimAndBright(engine, file);
    });
  }
});
