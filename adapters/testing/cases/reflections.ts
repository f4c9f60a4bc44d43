// What every engine must show on glossy surfaces.
import { it } from 'node:test';
import { HALF_METRES } from '../pages/measure.js';
import { bake, lightNode, matte, tiles } from '../scenes.js';
import { assertNear } from '../engine.js';

const [RED, GREEN] = [
  [0.5, 0, 0],
  [0, 0.5, 0],
];
const CENTRE = [[0, 0]];
const S = Math.SQRT1_2;

const glowing = (emissiveFactor, extras = {}) => ({ ...matte([0, 0, 0]), emissiveFactor, extras });
const metal = (roughnessFactor, extras = {}) => ({ pbrMetallicRoughness: { roughnessFactor }, extras });

/** A tile that faces along one axis, with those half sizes along the others. */
export function sheet(mesh, translation, axis, sign, [x, y, z], extras = {}) {
  const rotation = [[0, 0, -sign * S, S], sign > 0 ? [0, 0, 0, 1] : [1, 0, 0, 0], [sign * S, 0, 0, S]][axis];
  const scale = [
    [y, 1, z],
    [x, 1, z],
    [x, 1, y],
  ][axis];
  return { mesh, translation, rotation, scale, extras };
}

/** The six inner faces of a box. */
function room(mesh, centre, half) {
  return [0, 1, 2].flatMap((axis) =>
    [-1, 1].map((sign) => {
      const at = centre.map((value, k) => value - (k === axis ? sign * half[k] : 0));
      return sheet(mesh, at, axis, sign, half);
    }),
  );
}

/** Where a point shows for a camera that looks along -Z with a view of 90 degrees. */
export const projected = (eye, [x, y, z]) =>
  [x - eye[0], eye[1] - y].map((offset) => (HALF_METRES * offset) / (eye[2] - z));

/** A dark room whose far wall is red to the left of x = 2, and green to the right, with a metal floor. */
function bakeHall(floor, ...more) {
  const nodes = [
    ...room(0, [0, 1.49, 0], [4.01, 1.51, 3.01]),
    sheet(1, [-1, 1.5, -3], 2, 1, [3, 1.5, 0]),
    sheet(2, [3, 1.5, -3], 2, 1, [1, 1.5, 0]),
    sheet(3, [2, 0, -1], 1, 1, [1.5, 0, 1.5]),
    ...more,
  ];
  const materials = [
    matte([0, 0, 0]),
    glowing(RED, { kiln_group: 'red' }),
    glowing(GREEN),
    floor,
    glowing([0, 0, 0.5]),
  ];
  return bake(tiles({ materials, nodes }), '--size 128 --quality draft');
}

const HALL_EYE = [2, 1.5, 2];
const ON_BOTH_SIDES = [1.7, 2.3].map((x) => projected(HALL_EYE, [x, -1.5, -3]));

export function showsReflections(engine, variants) {
  it('shows a metal its own room, under a far brighter sky and environment, also if it moves', async () => {
    const rooms = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];
    const nodes = rooms.flatMap((k) => [
      ...room(k % 2, [3.1 * k, 0, 0], [1.5, 1.5, 1.5]),
      sheet(2, [3.1 * k + 0.9, 0, 0], 2, 1, [0.3, 0.3, 0]),
      sheet(2, [3.1 * k - 0.9, 0, 0], 2, 1, [0.3, 0.3, 0], { kiln_static: false }),
    ]);
    const materials = [glowing(RED), glowing(GREEN), metal(0.3)];
    const file = bake(tiles({ materials, nodes }), '--sky 20 --size 192 --quality draft');
    for (const k of [0, 5, 11]) {
      const eye = [3.1 * k, 0, 1.4];
      const points = [0.9, -0.9].map((x) => projected(eye, [3.1 * k + x, 0, 0]));
      for (const seen of await engine.radiance(file, points, { eye, environment: true }))
        assertNear(seen, k % 2 ? GREEN : RED, 0.02, `room ${k}`);
    }
  });

  it('gives a polished floor parallax, and follows light groups', async () => {
    const file = bakeHall(metal(0.12, { kiln_mirror: false }));
    for (const options of variants) {
      const [left, right] = await engine.radiance(file, ON_BOTH_SIDES, { eye: HALL_EYE, ...options });
      assertNear(left, RED, 0.03);
      assertNear(right, GREEN, 0.03);
    }
    const [dimmed, other] = await engine.radiance(file, ON_BOTH_SIDES, { eye: HALL_EYE, groups: { red: 0.2 } });
    assertNear(dimmed, [0.1, 0, 0], 0.02);
    assertNear(other, GREEN, 0.03);
  });

  it('gives reflections to a matte material that is polished later', async () => {
    const file = bakeHall(metal(0.12, { kiln_mirror: false }));
    const [left, right] = await engine.radiance(file, ON_BOTH_SIDES, { eye: HALL_EYE, matteAtFirst: true });
    assertNear(left, RED, 0.03);
    assertNear(right, GREEN, 0.03);
  });

  it('shows in a flat mirror what moves, in the right place', async () => {
    const file = bakeHall(metal(0), sheet(4, [1.5, 1, -1.5], 2, 1, [0.15, 0.15, 0], { kiln_static: false }));
    const points = [1.5, 1.1, 2.5].map((x) => projected(HALL_EYE, [x, -1, -1.5]));
    for (const options of variants) {
      const [card, beside, across] = await engine.radiance(file, points, { eye: HALL_EYE, ...options });
      assertNear(card, [0, 0, 0.5], 0.02);
      assertNear(beside, RED, 0.02);
      assertNear(across, GREEN, 0.02);
    }
  });

  it('shows in a mirror what is behind the camera', async () => {
    const nodes = [
      sheet(0, [0, 0, -1], 2, 1, [1, 1, 0]),
      sheet(1, [0, 0, 2], 2, -1, [0.3, 0.3, 0], { kiln_static: false }),
    ];
    const file = bake(tiles({ materials: [metal(0), glowing(RED)], nodes }), '--sky 0.2');
    const [card, sky] = await engine.radiance(file, [...CENTRE, [2, 0]], { eye: [0, 0, 0] });
    assertNear(card, RED, 0.01);
    assertNear(sky, 0.2);
  });

  it('gives a baked sun one highlight, which is shadowed', async () => {
    const nodes = [
      sheet(0, [0, 0, 0], 1, 1, [3, 0, 3]),
      sheet(1, [-2, 3, 0], 1, -1, [1, 0, 1]),
      lightNode(0, [0, 0, 0]),
    ];
    const materials = [metal(0.6), matte([0, 0, 0])];
    const file = bake(tiles({ materials, nodes, lights: [{ type: 'directional' }] }));
    const [lit, shadowed] = await engine.radiance(file, [
      [2, 0],
      [-2, 0],
    ]);
    assertNear(lit, 1 / (4 * Math.PI * 0.6 ** 4), 0.02);
    assertNear(shadowed, 0, 0.02);
  });

  it('does not take a face that is wound against its normals for one that is seen edge on', async () => {
    const plastic = { baseColorFactor: [0, 0, 0, 1], metallicFactor: 0, roughnessFactor: 0.3 };
    const document = tiles({ materials: [{ pbrMetallicRoughness: plastic, doubleSided: true }] });
    const [head, data] = document.buffers[0].uri.split(',');
    const bytes = Buffer.from(data, 'base64');
    for (let vertex = 0; vertex < 6; ++vertex) bytes.writeFloatLE(-1, 76 + 12 * vertex);
    document.buffers[0].uri = `${head},${bytes.toString('base64')}`;
    assertNear((await engine.radiance(bake(document, '--sky 1'), CENTRE))[0], 0.04, 0.004);
  });

  it('shows a baked area light once', async () => {
    const document = tiles({ materials: [matte()] });
    document.nodes.push({ ...lightNode(0, [0, 1, 0]), extensions: { EXT_lights_area: { light: 0 } } });
    document.scenes[0].nodes.push(1);
    document.extensions = { EXT_lights_area: { lights: [{ type: 'disk', size: 2, intensity: 1 }] } };
    document.extensionsUsed.push('EXT_lights_area');
    assertNear((await engine.radiance(bake(document, '--samples 64'), CENTRE))[0], 0.25);
  });

  it('offers an exposure that shows a sun and a candle alike', async () => {
    for (const lux of [1e5, 0.1]) {
      const file = bake(tiles(), `--sun 0,1,0:${lux} --sky 0`);
      assertNear((await engine.radiance(file, CENTRE, { metered: true }))[0], 1 / Math.PI);
    }
  });
}
