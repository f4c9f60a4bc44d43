// What the three.js adapter offers besides.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertNear } from '../engine.js';
import { skyPicture } from '../images.js';
import { bake, lightNode, sampleProbes, save, tiles } from '../scenes.js';
import { assertVariantsAreLit, bakeVariants } from './lightmaps.js';

export function showsInThree(engine) {
  it('carries the light over to a Lambert material', async () => {
    assertNear(
      (await engine.radiance(bake(tiles(), '--sky 1'), [[0, 0]], { environment: true, lambert: true }))[0],
      0.5,
    );
  });

  it('shows the sky picture as a background, the right way round', async () => {
    const file = bake(tiles(), `--sky ${save(skyPicture(), 'hdr')}`);
    for (const [lookAtSky, wanted] of [
      [
        [0, 1, 1],
        [1.5, 0.5, 0.25],
      ],
      [
        [0, 1, -1],
        [0.25, 0.5, 1.5],
      ],
      [[0, -1, 1], 0.5],
    ]) {
      assertNear((await engine.radiance(file, [[0, 0]], { lookAtSky, exposure: 0.5 }))[0], wanted);
    }
  });

  it('lights variants that are assigned as they were loaded, and those of shared meshes', async () => {
    await assertVariantsAreLit(engine, bakeVariants(), { finalMaterial: false });
    await assertVariantsAreLit(engine, bakeVariants('--share-meshes'));
  });

  it('lights a Lambert material by the probes', async () => {
    const nodes = [{ mesh: 0 }, { mesh: 0, translation: [0, 0.5, 0], extras: { kiln_static: false } }];
    const file = bake(tiles({ nodes }), '--sun 0,1,0:2');
    const [lux] = sampleProbes(file, [0, 0.5, 0], [0, 1, 0]);
    assertNear((await engine.radiance(file, [[0, 0]], { lambert: true }))[0], (0.5 * lux) / Math.PI);
  });

  it('turns on 16 baked lights in all, among many clones, and only for a mesh that needs them', async () => {
    const file = bake(tiles({ nodes: [{ mesh: 0 }, lightNode(0, [0, 1, 0])], lights: [{ type: 'point' }] }));
    const clones = Array.from({ length: 30 }, (_, i) => ({ x: 3 * i }));
    for (const [guest, wanted] of [
      [undefined, 0],
      [{ height: -1, unbound: true }, 16],
    ]) {
      assertNear((await engine.radiance(file, [[0, 0]], { clones, guest }))[0], 0.5 / Math.PI);
      assert.equal(await engine.evaluate('lightsOn'), wanted);
    }
  });

  it("gives each clone its own place, and weights that follow the original's until they are set", async () => {
    const nodes = [
      { mesh: 0, translation: [0, 0, -2] },
      { mesh: 0, translation: [0, 0, 2], extras: { kiln_static: false } },
      { mesh: 0, translation: [0, -1, 2] },
      lightNode(0, [0, 2, 2], { kiln_group: 'lamp' }),
      lightNode(1, [0, 0, 0], { kiln_group: 'sun' }),
    ];
    const lights = [
      { type: 'point', intensity: 4, color: [1, 0, 0] },
      { type: 'directional', intensity: Math.PI, color: [0, 1, 0] },
    ];
    const file = bake(tiles({ nodes, lights }), '--probe-spacing 0.5');
    const [still, moving] = await engine.radiance(file, [
      [0, -2],
      [0, 2],
    ]);
    assert.ok(moving[0] > 0.1);
    const clones = [{ x: -2.5 }, { x: 2.5, groups: { lamp: 2 } }];
    const points = clones.flatMap(({ x }) => [
      [x, -2],
      [x, 2],
    ]);
    const seen = await engine.radiance(file, points, { clones, groups: { sun: 0.5 } });
    [still, moving, still, moving].forEach(([red, green], i) =>
      assertNear(seen[i], [red * (i < 2 ? 1 : 2), green / 2, 0], 0.003),
    );
  });
}

export function showsInWebGlRenderer(engine) {
  it("keeps its light beside the user's own shader hooks", async () => {
    const file = bake(tiles(), '--sky 1');
    const seen = async (options) => (await engine.radiance(file, [[0, 0]], { environment: true, ...options }))[0];
    assertNear(await seen({ hook: 'replacing' }), [0.5, 0, 0]);
    assertNear(await seen({ hook: 'chaining' }), [0, 0.5, 0]);
    assertNear(await seen({ hook: 'replacing', clone: 'with its hook' }), [0.5, 0, 0]);
    const [lux] = sampleProbes(file, [0, 0.42, 0], [0, 1, 0]);
    assertNear(await seen({ guest: { height: 0.4, hook: 'replacing' }, exposure: 0.5 }), [lux / Math.PI, 0, 0]);
  });
}

export function showsInNodeMaterials(engine) {
  it("gives the user's own node materials its light", async () => {
    const file = bake(tiles(), '--sky 1');
    const seen = async (options) => (await engine.radiance(file, [[0, 0]], { environment: true, ...options }))[0];
    assertNear(await seen({ nodes: 'standard' }), [0, 0.25, 0], 0.003);
    assertNear(await seen({ nodes: 'lux' }), [0.25, 0, 0]);
    const [lux] = sampleProbes(file, [0, 0.42, 0], [0, 1, 0]);
    assertNear(await seen({ guest: { height: 0.4, nodes: 'lux' } }), [(0.25 * lux) / Math.PI, 0, 0]);
  });
}
