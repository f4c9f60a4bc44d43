import assert from 'node:assert/strict';
import { after, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { openEngine } from '../../testing/engine.js';
import { QUARTER_PNG, skyPicture } from '../../testing/images.js';
import { showsReflections } from '../../testing/reflections.js';
import { bake, documentOf, lightNode, matte, sampleProbes, save, tiles, withTextures } from '../../testing/scenes.js';
import {
  assertDimAndBright,
  assertNear,
  assertVariantsAreLit,
  bakeVariants,
  dimAndBright,
  showsBakedLight,
} from '../../testing/suite.js';

const engine = await openEngine(fileURLToPath(new URL('page.ts', import.meta.url)));

describe('three.js', () => {
  after(engine.close);
  showsBakedLight(engine);
  showsReflections(engine, { hasGroups: true, variants: [{}, { clone: true }] });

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

  it('reads baked direction on a back face as on the front', async () => {
    // Upside down, so that the camera sees its back, which shows the front's light.
    const nodes = [{ mesh: 0, rotation: [1, 0, 0, 0] }];
    const file = bake(
      tiles({ nodes, materials: [{ ...matte(), doubleSided: true }] }),
      '--sun 1,-1,0:4 --directional --keep-triangles',
    );
    assertNear((await engine.radiance(file, [[0, 0]], { bump: [0.6, 0.8, 0] }))[0], (2 / Math.PI) * 1.4 * Math.SQRT1_2);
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

  it("darkens the probes' light by an occlusion texture, as Kiln's renderer does", async () => {
    const materials = [{ ...matte(), occlusionTexture: { index: 0, strength: 0.8 } }, matte([0, 0, 0])];
    const nodes = [{ mesh: 1 }, { mesh: 0, translation: [0, 0.5, 0], extras: { kiln_static: false } }];
    const file = bake(withTextures(tiles({ materials, nodes }), [QUARTER_PNG]), `--sun 0,1,0:${Math.PI}`);
    const [wanted] = await engine.radianceInKiln(file, [[0, 0]]);
    assertNear(wanted, 0.5 * (1 - 0.8 * 0.75));
    assertNear((await engine.radiance(file, [[0, 0]]))[0], wanted);
  });

  it('darkens reflections by contact occlusion', async () => {
    const mirror = { pbrMetallicRoughness: { roughnessFactor: 0 } };
    // A wall, which hides half the sky from its foot.
    const wall = { mesh: 0, rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2], translation: [0.1, 0, 0], scale: [3, 1, 3] };
    const file = bake(tiles({ materials: [mirror], nodes: [{ mesh: 0 }, wall] }), '--sky 1 --contact-occlusion 9');
    assertNear((await engine.radiance(file, [[0, 0]], { environment: true }))[0], 0.5, 0.05);
  });

  it("keeps its light beside the user's own shader hooks", async () => {
    const file = bake(tiles(), '--sky 1');
    const seen = async (options) => (await engine.radiance(file, [[0, 0]], { environment: true, ...options }))[0];
    assertNear(await seen({ hook: 'replacing' }), [0.5, 0, 0]);
    assertNear(await seen({ hook: 'chaining' }), [0, 0.5, 0]);
    const [lux] = sampleProbes(file, [0, 0.42, 0], [0, 1, 0]);
    assertNear(await seen({ guest: { height: 0.4, hook: 'replacing' }, exposure: 0.5 }), [lux / Math.PI, 0, 0]);
  });

  it('lights variants that are assigned as they were loaded, and those of shared meshes', async () => {
    await assertVariantsAreLit(engine, bakeVariants(), { finalMaterial: false });
    await assertVariantsAreLit(engine, bakeVariants('--share-meshes'));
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
    for (const options of [{ environment: true }, { clone: true }, { lambert: true }]) {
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

  it('weighs light groups in lightmaps, unlit materials, probes, mixed lights and emission', async () => {
    const glowing = { ...matte([0, 0, 0]), emissiveFactor: [0.2, 0.2, 0.2], extras: { kiln_group: 'b' } };
    const materials = [matte(), matte(undefined, { KHR_materials_unlit: {} }), glowing, matte()];
    const nodes = [
      ...[0, 1, 2, 3].map((mesh) => ({ mesh, translation: [2 * mesh - 3, 0, 0], extras: { kiln_static: mesh < 3 } })),
      lightNode(0, [0, 0, 0], { kiln_group: 'a' }),
      lightNode(0, [0, 0, 0], { kiln_group: 'b', kiln_mode: 'mixed' }),
      lightNode(0, [0, 0, 0]),
    ];
    const file = bake(tiles({ nodes, materials, lights: [{ type: 'directional', intensity: 1 }] }));
    const a = [2, 0, 0.5];
    const points = [-3, -1, 1, 3].map((x) => [x, 0]);
    const [lit, unlit, emitter, moving] = await engine.radiance(file, points, { groups: { a, b: 0.5 } });
    const under = (live) => a.map((weight) => (0.5 / Math.PI) * (weight + live + 1));
    assertNear(lit, under(0.5));
    assertNear(unlit, under(0));
    assertNear(emitter, 0.1);
    const probes = sampleProbes(file, [3, 0.02, 0], [0, 1, 0], `--group=a=${a}`, '--group=b=0.5');
    assertNear(
      moving,
      probes.map((lux) => (0.5 / Math.PI) * (lux + 0.5)),
    );
  });

  for (const layout of ['', '--texels-per-metre 7 --max-page 16']) {
    it(`gives each node of a shared mesh its own rectangle ${layout}`, async () => {
      const file = bake(dimAndBright(), `--share-meshes ${layout}`);
      const { meshes, extensions } = documentOf(file);
      assert.equal(meshes.length, extensions.KILN_lighting.pages.length);
      await assertDimAndBright(engine, file);
    });
  }
});
