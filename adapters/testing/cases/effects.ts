// What every engine must show of fire and glitter. Each case is held to Kiln's own renderer.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertNear } from '../engine.js';
import { bake, matte, tiles } from '../scenes.js';
import { projected, sheet } from './reflections.js';

const fireAt = (translation, kiln_fire, more) => ({ translation, extras: { kiln_fire, ...more } });
const range = (count, first, step) => Array.from({ length: count }, (_, i) => first + i * step);
const meanOf = (colours) => [0, 1, 2].map((c) => colours.reduce((sum, colour) => sum + colour[c], 0) / colours.length);

export function showsEffects(engine) {
  async function assertAsInKiln(file, points, options, margin = 0) {
    const [seen, wanted] = [
      await engine.radiance(file, points, options),
      await engine.radianceInKiln(file, points, options),
    ];
    seen.forEach((got, p) => assertNear(got, wanted[p], margin / (options.exposure ?? 1), `${points[p]}`));
    return seen;
  }

  it('makes baked firelight flicker, each fire by itself, on lightmaps and by probes', async () => {
    const nodes = [
      { mesh: 0, scale: [4, 1, 4] },
      { mesh: 0, translation: [-3, 0.1, 2], scale: [0.4, 1, 0.4], extras: { kiln_static: false } },
      fireAt([-3, 1.5, 0], 'torch'),
      fireAt([3, 1.5, 0], 'Torch'),
    ];
    const file = bake(tiles({ nodes }));
    const points = [
      [-3, -1],
      [3, -1],
      [-3, 2],
    ];
    const ratios = [];
    for (const seconds of [0.05, 0.16]) {
      const [left, right] = await assertAsInKiln(file, points, { seconds, exposure: 0.25 }, 0.003);
      ratios.push(left[0] / right[0]);
    }
    assert.ok(Math.abs(Math.log(ratios[0] / ratios[1])) > 0.1, String(ratios));
    await assertAsInKiln(file, points, { seconds: 0.05, exposure: 0.25, groups: { fire: 0.5 } }, 0.003);
  });

  it('gives a baked fire a highlight, and lets a live one light the level', async () => {
    const metal = { pbrMetallicRoughness: { roughnessFactor: 0.5 } };
    for (const [material, kiln_mode] of [
      [metal, 'baked'],
      [matte(), 'live'],
    ]) {
      const nodes = [{ mesh: 0, scale: [4, 1, 4] }, fireAt([0, 1.5, 0], 'torch', { kiln_mode })];
      const file = bake(tiles({ nodes, materials: [material] }), '--sky 0.001');
      const [seen] = await assertAsInKiln(file, [[0.75, 0]], { seconds: 0.3, exposure: 0.05 }, 0.003);
      assert.ok(seen[0] > 1, kiln_mode);
    }
  });

  it('draws a flame, which leans in the wind', async () => {
    const file = bake(tiles({ nodes: [{ mesh: 0 }, fireAt([0, 0.1, 0], 'torch')], materials: [matte([0, 0, 0])] }));
    const eye = [0, 0.25, 0.25];
    const points = range(5, 0.13, 0.04).flatMap((y) => range(5, -0.04, 0.04).map((x) => projected(eye, [x, y, 0])));
    const sums = [];
    for (const wind of [undefined, [1, 0, 0]]) {
      const seen = await assertAsInKiln(file, points, { eye, seconds: 1.25, exposure: 4e-4, wind }, 0.01);
      sums.push(meanOf(seen.filter((_, p) => p % 5 === 4))[0] * 4e-4);
    }
    assert.ok(sums[1] > 0.02 && sums[1] > 2 * sums[0], String(sums));
  });

  it('shows a flame in front of tinted glass whole, and one behind it tinted', async () => {
    const glass = matte([0.5, 0.5, 0.5], { KHR_materials_transmission: { transmissionFactor: 1 } });
    glass.pbrMetallicRoughness.roughnessFactor = 0;
    const nodes = [
      sheet(0, [0, 0, -0.4], 2, 1, [2, 2, 0]),
      sheet(1, [0, 0, -1], 2, 1, [2, 2, 0]),
      fireAt([-0.15, 0, -0.3], 'torch'),
      fireAt([0.25, 0, -0.5], 'torch'),
    ];
    const [eye, options] = [[0, 0.1, 0], { seconds: 1.25, exposure: 4e-4 }];
    const points = [
      [-0.15, 0.06, -0.3],
      [0.25, 0.06, -0.5],
    ].map((point) => projected(eye, point));
    const file = bake(tiles({ nodes, materials: [glass, matte([0, 0, 0])] }));
    const seen = await assertAsInKiln(file, points, { eye, ...options }, 0.01);
    assert.ok(seen.every(([red]) => red * options.exposure > 0.08));
  });

  it('puts a fire out, and tells of it', async () => {
    const nodes = [
      { mesh: 0, scale: [4, 1, 4] },
      { ...fireAt([0, 1, 0], 'torch'), name: 'Wall torch' },
    ];
    const [floor, flame] = await engine.radiance(
      bake(tiles({ nodes })),
      [
        [1, 0],
        [0, 0],
      ],
      { seconds: 10, snuffFor: 2 },
    );
    assertNear([...floor, ...flame], Array(6).fill(0), 0.005);
    assert.deepEqual(await engine.evaluate('heard'), ['Wall torch snuffed', 'Wall torch out']);
  });

  it("gives glitter the flecks and the sparkles that Kiln's renderer does", async () => {
    const glittering = (extras) => ({ ...matte([0.1, 0.1, 0.4]), extras: { kiln_glitter: 6, ...extras } });
    const materials = [
      glittering({ kiln_glitter_flecks: 600, kiln_glitter_sparkle_amount: 0 }),
      glittering({ kiln_glitter_flecks: 0, kiln_glitter_sparkle_amount: 40, kiln_glitter_sparkle_brightness: 90 }),
    ];
    const nodes = [0, 1].map((mesh) => ({ mesh, translation: [4 * mesh - 2, 0, 0], scale: [1.9, 1, 3.9] }));
    const file = bake(tiles({ nodes, materials }), '--sky 1');
    for (const first of [-3.75, 0.25]) {
      const points = range(29, first, 0.125).flatMap((x) => range(60, -3.75, 0.125).map((z) => [x, z]));
      const options = { seconds: 3, exposure: 0.5 };
      const [seen, wanted] = [
        await engine.radiance(file, points, options),
        await engine.radianceInKiln(file, points, options),
      ];
      assert.ok(meanOf(wanted)[0] > 0.15);
      assertNear(meanOf(seen), meanOf(wanted));
      const alike = seen.filter(([red], p) => Math.abs(red - wanted[p][0]) < 0.03 * wanted[p][0] + 0.02);
      assert.ok(alike.length > 0.9 * points.length, `${alike.length} of ${points.length}`);
    }
  });
}
