import type { FireState } from './fire.js';

/** The attribute that `placeFlame` takes, in shaders/effects.glsl. */
export const FLAME_ATTRIBUTE = 'kilnCorner';

const QUADS_OF_A_WIDE_FIRE = 5;

export interface FlameMesh {
  /** Each flame's foot, so that the triangles have no area for anything but the flames' own shader. */
  positions: Float32Array;
  corners: Float32Array;
  indices: Uint32Array;
}

export function countQuads({ isWide, preset, embers }: FireState): number {
  return (isWide ? QUADS_OF_A_WIDE_FIRE : 0) + preset.tongues + embers;
}

/** Every quad of every fire, for one draw call. */
export function flameMesh(fires: FireState[]): FlameMesh {
  const count = fires.reduce((sum, fire) => sum + countQuads(fire), 0);
  const mesh = {
    positions: new Float32Array(12 * count),
    corners: new Float32Array(16 * count),
    indices: new Uint32Array(6 * count),
  };
  let vertex = 0;
  for (const [number, fire] of fires.entries()) {
    for (let quad = 0; quad < countQuads(fire); quad++) {
      mesh.indices.set(
        [0, 1, 3, 0, 3, 2].map((k) => vertex + k),
        1.5 * vertex,
      );
      for (let k = 0; k < 4; k++, vertex++) {
        mesh.positions.set(fire.foot, 3 * vertex);
        mesh.corners.set([k & 1 ? 1 : -1, k >> 1, quad, number], 4 * vertex);
      }
    }
  }
  return mesh;
}
