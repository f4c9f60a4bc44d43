// What every adapter must show.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { bake, edited, lightNode, matte, tiles } from './scenes.js';

const CENTRE = [[0, 0]];

export function assertNear(got, want, margin = 0) {
  const wanted = Array.isArray(want) ? want : [want, want, want];
  assert.ok(
    got.every((value, c) => Math.abs(value - wanted[c]) <= 0.03 * wanted[c] + margin),
    `got ${got}, want ${wanted}`,
  );
}

/** Two instances of one tile, at 0.1 and 20 lux. */
export function dimAndBright() {
  return tiles({
    nodes: [
      { mesh: 0, translation: [-2, 0, 0] },
      { mesh: 0, translation: [2, 0, 0] },
      lightNode(0, [0, 0, 0]),
      lightNode(1, [2, 10, 0]),
    ],
    lights: [
      { type: 'directional', intensity: 0.1 },
      { type: 'spot', intensity: 1990, spot: { innerConeAngle: 0.15, outerConeAngle: 0.2 } },
    ],
  });
}

export async function assertDimAndBright(engine, file) {
  for (const [x, lux] of [
    [-2, 0.1],
    [2, 20],
  ]) {
    const [got] = await engine.radiance(file, [[x, 0]], { exposure: 3 / lux });
    assertNear(got, (0.5 * lux) / Math.PI);
  }
}

export function showsBakedLight(engine) {
  for (const hdr of [true, false]) {
    const pages = hdr ? 'HDR pages' : 'the fallback';
    for (const environment of [false, true]) {
      it(`shows albedo 0.5 under a sky of 1 as 0.5, by ${pages}, ${environment ? 'with' : 'without'} an environment`, async () => {
        assertNear((await engine.radiance(bake(tiles(), '--sky 1'), CENTRE, { environment, hdr }))[0], 0.5);
      });
    }

    it(`lights an unlit material, by ${pages}`, async () => {
      const unlit = { ...matte(), extensions: { KHR_materials_unlit: {} } };
      assertNear((await engine.radiance(bake(tiles({ materials: [unlit] }), '--sky 0.5'), CENTRE, { hdr }))[0], 0.25);
    });

    it(`puts an off-centre lamp on the right side, once, by ${pages}`, async () => {
      const file = bake(
        tiles({ nodes: [{ mesh: 0 }, lightNode(0, [0.5, 1, -0.25])], lights: [{ type: 'point', intensity: 4 }] }),
      );
      const points = [
        [0.5, -0.25],
        [-0.5, -0.25],
        [0.5, 0.25],
        [-0.25, 0.5],
      ];
      const values = await engine.radiance(file, points, { hdr });
      points.forEach(([x, z], i) =>
        assertNear(values[i], (2 / Math.PI) * (1 + (x - 0.5) ** 2 + (z + 0.25) ** 2) ** -1.5),
      );
    });
  }

  it('keeps a red floor red', async () => {
    const file = bake(tiles({ materials: [matte([0.8, 0, 0])] }), '--sky 1');
    assertNear((await engine.radiance(file, CENTRE))[0], [0.8, 0, 0], 0.002);
  });

  it('reads two instances at 0.1 and 20 lux', () => assertDimAndBright(engine, bake(dimAndBright())));

  it('reads several pages', () =>
    assertDimAndBright(engine, bake(dimAndBright(), '--texels-per-metre 7 --max-page 16')));

  it('lets live lights light lightmaps, and baked lights and the environment light the rest', async () => {
    const file = bake(
      tiles({
        nodes: [
          { mesh: 0, translation: [-2, 0, 0] },
          { mesh: 0, translation: [2, 0, 0], extras: { kiln_static: false } },
          lightNode(0, [0, 0, 0], { kiln_mode: 'live' }),
          lightNode(1, [0, 0, 0]),
        ],
        lights: [
          { type: 'directional', color: [1, 0, 0], intensity: Math.PI },
          { type: 'directional', color: [0, 1, 0], intensity: Math.PI },
        ],
      }),
      '--probe-spacing 0',
    );
    const [still, moving] = await engine.radiance(
      file,
      [
        [-2, 0],
        [2, 0],
      ],
      { environment: true, exposure: 0.5 },
    );
    assertNear(still, [0.5, 0.5, 0], 0.002);
    assertNear(moving, [1, 1, 0.5]);
  });

  it('keeps the light on a cloned material', async () => {
    assertNear((await engine.radiance(bake(tiles(), '--sky 1'), CENTRE, { environment: true, clone: true }))[0], 0.5);
  });

  it('falls back on MOZ_lightmap if the HDR page is damaged, or is all that a file has', async () => {
    const file = bake(tiles(), '--sky 1');
    const damaged = edited(file, (document) => (document.extensions.KILN_lighting.pages[0].irradiance.bufferView = 0));
    const bare = edited(file, (document) => {
      for (const object of [document, ...document.materials]) delete object.extensions.KILN_lighting;
    });
    for (const each of [damaged, bare]) assertNear((await engine.radiance(each, CENTRE))[0], 0.5);
  });

  it('refuses a newer format by its version', async () => {
    const newer = edited(bake(tiles(), '--sky 1'), (document) => (document.extensions.KILN_lighting.version = 99));
    await assert.rejects(engine.radiance(newer, CENTRE), /version 99/);
  });
}
