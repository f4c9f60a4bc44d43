// The adapters' copy of the effects' maths, against the vectors that the C++ prints. Shaders need no such test, since
// they are made from the kernel's own source.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { it } from 'node:test';
import { FireState } from '../shared/effects/fire.js';
import { countQuads } from '../shared/effects/flame_mesh.js';
import { GLITTER_NUMBERS, glitterTexture, glitterUniforms } from '../shared/effects/glitter.js';
import { LightPool } from '../shared/effects/light_pool.js';
import { readFires, readGlitter } from '../shared/effects/tags.js';
import { FLAME_PERIOD_SECONDS, GLITTER_PERIOD_SECONDS } from '../shared/level.js';
import { programs } from './scenes.js';

const vectors = JSON.parse(execFileSync(join(programs, 'kiln-effect-vectors'), { encoding: 'utf8' }));
const EVENTS = ['kindled', 'caught', 'snuffed', 'out'];

function assertClose(got, want, name = '') {
  const [a, b] = [[got].flat(2), [want].flat(2)];
  const isClose =
    a.length === b.length && a.every((value, i) => Math.abs(value - b[i]) <= 1e-4 * (Math.abs(b[i]) + 0.1));
  assert.ok(isClose, `${name}: got ${a}, want ${b}`);
}

for (const { kind, id, foot, metresPerSecond, wind, maxHeight, centre, radius, moments } of vectors.fires) {
  it(`a ${kind} flickers, leans, dies and catches as in C++`, () => {
    const fire = Object.assign(new FireState(kind, id), { foot, metresPerSecond });
    assertClose([fire.centre, fire.radiusMetres], [centre, radius]);
    for (const { seconds, action, gain, events, flame, quads } of moments) {
      if (action) fire[action](seconds);
      assertClose(fire.brightnessOverMean(seconds), gain, `gain at ${seconds}`);
      assert.deepEqual(
        fire.eventsBetween(seconds - 0.125, seconds),
        events.map((event) => EVENTS[event]),
      );
      const record = fire.flameRecord(wind, seconds, maxHeight, [1, 1, 1]);
      if (flame) assertClose([record, countQuads(fire)], [flame, quads], `flame at ${seconds}`);
      else assert.deepEqual(record.slice(12, 15), [0, 0, 0]);
    }
  });
}

it('the light pool hands its lights over as in C++', () => {
  const pool = new LightPool(4, 1);
  assert.ok(vectors.pool.some(({ lit }) => lit.length === 5));
  for (const [step, { scores, elapsed, lit }] of vectors.pool.entries())
    assertClose(
      pool.update(scores, elapsed).map(({ contender, weight }) => [contender, weight]),
      lit,
      `step ${step}`,
    );
});

it("glitter's settings and textures are those of the C++", async () => {
  assertClose(Object.values(GLITTER_NUMBERS), vectors.glitterNumbers);
  assert.deepEqual([FLAME_PERIOD_SECONDS, GLITTER_PERIOD_SECONDS], vectors.periods);
  for (const { extras, tiles, flecks, sparkles } of vectors.patterns) {
    const glitter = readGlitter({ extras });
    assertClose([...glitterUniforms(glitter).kilnGlitterTiles.slice(0, 2)], tiles);
    const { texels, width } = await glitterTexture(glitter);
    assert.deepEqual(
      Array.from(texels, (texel) => texel & 255),
      sparkles,
    );
    assert.ok(flecks.every((alpha, i) => Math.abs((texels[(i >> 7) * width + (i & 127)] >> 8) - alpha) <= 1));
  }
});

it("fires come from the bake, from nodes' extras and from a settings file's rules", () => {
  const nodes = [
    {},
    { extras: { kiln_fire: 'Torch' } },
    { name: 'Wick.é1' },
    { name: 'Wick' },
    { extras: { kiln_fire: 'constructor' } },
  ];
  const lighting = {
    version: 2,
    fires: [{ node: 0, kind: 'bonfire' }],
    tags: [{ match: 'W*.?1', kiln_fire: 'candle' }],
  };
  assert.deepEqual(
    readFires({ nodes, extensions: { KILN_lighting: lighting } }).map(({ node, kind, number }) => [node, kind, number]),
    [
      [0, 'bonfire', 0],
      [1, 'torch', undefined],
      [2, 'candle', undefined],
    ],
  );
});
