// What only Babylon.js has.
import { it } from 'node:test';
import { assertNear } from '../engine.js';
import { bake, tiles } from '../scenes.js';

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
}
