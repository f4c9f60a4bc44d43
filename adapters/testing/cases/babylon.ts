// What only Babylon.js has.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertNear } from '../engine.js';
import { bake, lightNode, matte, save, tiles } from '../scenes.js';

export function showsInBabylon(engine) {
  it('meets the closed forms with legacy energy conservation and without', async () => {
    const surface = (metallicFactor) => ({
      pbrMetallicRoughness: { baseColorFactor: [0.5, 0.5, 0.5, 1], metallicFactor, roughnessFactor: 0.1 },
    });
    const points = [-2.5, 0, 2.5].map((x) => [x, 0]);
    const nodes = points.map(([x], mesh) => ({ mesh, translation: [x, 0, 0] }));
    const file = bake(tiles({ materials: [0, 0.5, 1].map(surface), nodes }), '--sky 1');
    // Under a uniform sky, a dielectric reflects 4% and then its albedo of the rest, and a metal its colour.
    const wanted = [0.04 + 0.96 * 0.5, (0.04 + 0.96 * 0.5 + 0.5) / 2, 0.5];
    for (const legacy of [true, false])
      (await engine.radiance(file, points, { legacy })).forEach((seen, i) =>
        assertNear(seen, wanted[i], 0, `${legacy}`),
      );
  });

  const underATorch = () => {
    const nodes = [
      { mesh: 0, scale: [4, 1, 4] },
      { name: 'Holder', children: [2] },
      { translation: [0, 2, 0], extras: { kiln_fire: 'torch' } },
    ];
    return bake({ ...tiles({ nodes }), scenes: [{ nodes: [0, 1] }] });
  };

  it('keeps fires in an asset container until that is added to the scene', async () => {
    const [wanted] = await engine.radiance(underATorch(), [[1, 0]], { exposure: 0.3 });
    assertNear((await engine.radiance(underATorch(), [[1, 0]], { exposure: 0.3, container: true }))[0], wanted);
    assert.equal(await engine.evaluate('shownBeforeAdding'), 0);
  });

  it('puts out a fire whose parent is disabled', async () => {
    assertNear((await engine.radiance(underATorch(), [[1, 0]], { disable: 'Holder' }))[0], 0, 0.005);
  });

  it('dims the glow of a frozen material', async () => {
    const materials = [{ ...matte([0, 0, 0]), emissiveFactor: [0.8, 0.8, 0.8], extras: { kiln_group: 'lamp' } }];
    const options = { freeze: true, groups: { lamp: 0.25 } };
    assertNear((await engine.radiance(bake(tiles({ materials })), [[0, 0]], options))[0], 0.2);
  });

  it('makes no room for every baked light when another file is loaded', async () => {
    const lamps = Array.from({ length: 40 }, (_, i) => lightNode(0, [i, 1, 0]));
    const file = bake(tiles({ nodes: [{ mesh: 0 }, ...lamps], lights: [{ type: 'point' }] }));
    await engine.radiance(file, [], { alsoLoad: engine.urlOf(save(tiles())) });
    assert.equal(await engine.evaluate('mostLights'), 4);
  });
}
