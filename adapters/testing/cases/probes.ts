// What every engine must show of light probes.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertNear } from '../engine.js';
import { QUARTER_PNG } from '../images.js';
import { bake, documentOf, lightNode, matte, sampleProbes, tiles, withTextures } from '../scenes.js';

export function showsProbes(engine) {
  it("darkens the probes' light by an occlusion texture, as Kiln's renderer does", async () => {
    const materials = [{ ...matte(), occlusionTexture: { index: 0, strength: 0.8 } }, matte([0, 0, 0])];
    const nodes = [{ mesh: 1 }, { mesh: 0, translation: [0, 0.5, 0], extras: { kiln_static: false } }];
    const file = bake(withTextures(tiles({ materials, nodes }), [QUARTER_PNG]), `--sun 0,1,0:${Math.PI}`);
    const [wanted] = await engine.radianceInKiln(file, [[0, 0]]);
    assertNear(wanted, 0.5 * (1 - 0.8 * 0.75));
    assertNear((await engine.radiance(file, [[0, 0]]))[0], wanted);
  });

  it('lights what moves by the probes, and by no baked light or environment besides', async () => {
    const nodes = [
      { mesh: 1 },
      { mesh: 0, translation: [0, 0.5, 0], extras: { kiln_static: false } },
      lightNode(0, [0, 0, 0]),
    ];
    const materials = [matte(), matte([0, 0, 0])];
    const file = bake(tiles({ nodes, materials, lights: [{ type: 'directional', intensity: 2 }] }));
    const wanted = (0.5 / Math.PI) * sampleProbes(file, [0, 0.5, 0], [0, 1, 0])[0];
    assertNear([wanted * Math.PI], 1);
    for (const options of [{ environment: true }, { clone: true }]) {
      assertNear((await engine.radiance(file, [[0, 0]], options))[0], wanted);
    }
  });

  it("reads the probes as the program does, on both sides of a wall, for an object of the user's own", async () => {
    const wall = {
      mesh: 0,
      translation: [0.25, 0, 0],
      rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2],
      scale: [0.9, 1, 9],
    };
    const nodes = [{ mesh: 0, scale: [3, 1, 3] }, wall, lightNode(0, [-1, 0.7, 0.4])];
    const lights = [{ type: 'point', intensity: 2, color: [1, 0.6, 0.3] }];
    const file = bake(tiles({ nodes, lights, materials: [matte()] }), '--probe-spacing 1');
    const points = [
      [-2, -1],
      [-0.5, 1.25],
      [0.125, 0],
      [0.375, 0],
      [1, 2],
      [-3.5, 3.5],
    ];
    const shift = 0.25;
    const bump = [0.6, 0.48, 0.64];
    // The plane is turned, so its own +Z is up.
    const options = { guest: { height: 0.4 }, shift, bump: [bump[0], -bump[2], bump[1]] };
    const seen = await engine.radiance(
      file,
      points.map(([x, z]) => [x + shift, z]),
      options,
    );
    for (const [i, [x, z]] of points.entries()) {
      const wanted = sampleProbes(file, [x, 0.42, z], bump).map((lux) => lux / Math.PI);
      // The adapter keeps 8 bits of each coefficient, which shows on the dark side of a probe beside the lamp.
      assertNear(seen[i], wanted, 0.005);
    }
    assert.ok(seen[3][0] < 0.02 * seen[2][0]);
  });

  it('finds the finer probes round a shelter on wide ground', async () => {
    const nodes = [
      { mesh: 0, scale: [150, 1, 150] },
      { mesh: 0, translation: [0.25, 0, 0], rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2], scale: [3, 1, 9] },
      lightNode(0, [-2, 3, 0.4]),
    ];
    const materials = [{ ...matte(), doubleSided: true }];
    const file = bake(tiles({ nodes, materials, lights: [{ type: 'point', intensity: 10 }] }));
    assert.ok(documentOf(file).extensions.KILN_lighting.probes.tree.probes > 100);
    const points = [
      [-3, -1],
      [-0.5, 1.25],
      [0.5, 0],
      [-3.5, 3.5],
    ];
    const seen = await engine.radiance(file, points, { guest: { height: 3.2 } });
    const near = await engine.radiance(file, points, { guest: { height: 0.4 } });
    for (const [i, [x, z]] of points.entries()) {
      assertNear(seen[i], sampleProbes(file, [x, 3.22, z], [0, 1, 0])[0] / Math.PI, 0.01);
      assertNear(near[i], sampleProbes(file, [x, 0.42, z], [0, 1, 0])[0] / Math.PI, 0.005);
    }
    assert.ok(near[2][0] < 0.02 * near[1][0]);
  });
}
