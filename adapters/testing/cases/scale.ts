// Large levels, long sessions and lost contexts.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertNear } from '../engine.js';
import { bake, lightNode, matte, tiles } from '../scenes.js';

/** It has one of everything that takes a texture. */
export function bakeEverything() {
  const materials = [
    { ...matte(), extras: { kiln_glitter: true } },
    { pbrMetallicRoughness: { roughnessFactor: 0 } },
    matte(),
  ];
  const nodes = [
    { mesh: 0, translation: [-2, 0, 0] },
    { mesh: 1, translation: [2, 0, 0] },
    { mesh: 2, translation: [0, 0.2, 2.5], extras: { kiln_static: false } },
    { mesh: 2, translation: [0, 0, -2.5] },
    { translation: [0, 2, 0], extras: { kiln_fire: 'candle' } },
    lightNode(0, [0, 0, 0], { kiln_group: 'sun' }),
  ];
  return bake(tiles({ materials, nodes, lights: [{ type: 'directional' }] }), '--directional --sky 0.2');
}

export function holdsUp(engine, { restores, freesBuffers = true }) {
  it('shows a level of 1,000 baked lamps, and lights a mesh that has no probes by the nearest', async () => {
    const lamps = Array.from({ length: 1000 }, (_, i) => lightNode(0, [10 * (i % 40), 1, 10 * Math.floor(i / 40)]));
    const lights = [{ type: 'point', intensity: 2, range: 5 }];
    const file = bake(tiles({ nodes: [{ mesh: 0 }, ...lamps], lights }), '--probe-spacing 0');
    assertNear((await engine.radiance(file, [[0, 0]]))[0], 1 / Math.PI);
    const [guest] = await engine.radiance(file, [[0, 0]], { guest: { height: 0.2, unbound: true }, exposure: 0.5 });
    assertNear(guest, 2 / 0.8 ** 2 / Math.PI);
  });

  it('leaks nothing over fifty loads', async () => {
    const [early, late] = await engine.evaluate(
      `countOverLoads(${JSON.stringify(engine.urlOf(bakeEverything()))}, 50)`,
    );
    assert.deepEqual(late, freesBuffers ? early : { ...early, Buffer: late.Buffer });
  });

  if (!restores) return;
  it('recovers from a lost context', async () => {
    const points = [
      [0, -2.5],
      [0, 2.5],
      [2, 0],
    ];
    const before = await engine.radiance(bakeEverything(), points, { groups: { sun: 2 } });
    const after = await engine.radiance(bakeEverything(), points, { groups: { sun: 2 }, loseContext: true });
    assert.ok(before.every(([red]) => red > 0.1));
    after.forEach((got, p) => assertNear(got, before[p]));
  });
}
