// What every engine must show of a page's other maps, and of light groups.
import { it } from 'node:test';
import { assertNear } from '../engine.js';
import { bake, lightNode, matte, sampleProbes, tiles } from '../scenes.js';

export function showsMaps(engine) {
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

  it('darkens reflections by contact occlusion', async () => {
    const mirror = { pbrMetallicRoughness: { roughnessFactor: 0 } };
    // A wall, which hides half the sky from its foot.
    const wall = { mesh: 0, rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2], translation: [0.1, 0, 0], scale: [3, 1, 3] };
    const file = bake(tiles({ materials: [mirror], nodes: [{ mesh: 0 }, wall] }), '--sky 1 --contact-occlusion 9');
    assertNear((await engine.radiance(file, [[0, 0]], { environment: true }))[0], 0.5, 0.05);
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
}
