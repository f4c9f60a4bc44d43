import type { Triple } from './format.js';

const MOST_MESHES = 32;

export interface LightPlace {
  strength: number;
  /** Undefined for a sun. */
  position?: Triple;
}

/** At most `count` lights: those that are brightest at any of the meshes, or of a sample of them. */
export function chooseLights<Light, Mesh>(
  lights: Light[],
  meshes: Mesh[],
  count: number,
  positionOf: (mesh: Mesh) => Triple,
  placeOf: (light: Light) => LightPlace,
): Set<Light> {
  if (lights.length <= count) return new Set(lights);
  const stride = Math.ceil(meshes.length / MOST_MESHES);
  const points = meshes.filter((_, i) => i % stride === 0).map(positionOf);
  const scored = lights.map((light) => {
    const { strength, position: at } = placeOf(light);
    const squared = ([x, y, z]: Triple): number => (at ? (x - at[0]) ** 2 + (y - at[1]) ** 2 + (z - at[2]) ** 2 : 1);
    return { light, score: strength / Math.max(Math.min(...points.map(squared)), 0.01) };
  });
  scored.sort((a, b) => b.score - a.score);
  return new Set(scored.slice(0, count).map(({ light }) => light));
}
