// Baked reflections and mirrors, as far as they are the same in every engine.
import { type Inputs, type Loader, type TextureData, vec4 } from './engine.js';
import type { StoredMirror, StoredReflections, Triple } from './format.js';
import { loadImage, loadTable } from './images.js';

export interface Reflections<Texture> extends Inputs<Texture> {
  stored: StoredReflections;
  /** For each light probe, its reflection probe. */
  ofLightProbes?: Uint8Array;
}

/** Throws if they are damaged. */
export async function loadReflections<Texture>(
  loader: Loader<Texture>,
  stored: StoredReflections,
): Promise<Reflections<Texture>> {
  const black: TextureData = { format: 'rgb9e5', width: 1, height: 1, texels: new Uint32Array(1) };
  const atlas = stored.atlas ? await loadImage(loader, stored.atlas, 'hdr') : black;
  return {
    stored,
    ofLightProbes: stored.ofLightProbes && new Uint8Array(await loadTable(loader, stored.ofLightProbes)),
    uniforms: { kilnReflectionCounts: vec4(stored.side, stored.probes.length, stored.lights.length) },
    textures: { kilnReflectionAtlas: loader.textures.create(atlas) },
  };
}

/** How many vectors `packReflections` writes. */
export function countRecords({ probes, lights }: StoredReflections): number {
  return 5 * probes.length + 2 * lights.length;
}

/** Fills `records` for those weights of the light groups. A group without one is at 1. */
export function packReflections(records: Float32Array, { probes, lights }: StoredReflections, weights: Triple[]): void {
  const weighted = (colour: Triple, group: number): Triple =>
    colour.map((value, c) => value * (weights[group]?.[c] ?? 1)) as Triple;
  for (const [p, probe] of probes.entries()) {
    const { position, low, high, rotation, scale, groups = [[1, 1, 1] as Triple] } = probe;
    const parts = groups.map(weighted);
    const gain = [0, 1, 2].map((c) => scale * parts.reduce((sum, part) => sum + (part[c] ?? 0), 0));
    const placed = [position, low, high].flatMap((vector, k) => [...vector, probe.lights[k] ?? -1]);
    records.set([...placed, ...rotation, ...gain], 20 * p);
  }
  for (const [l, { position, towards, radius, intensity, group }] of lights.entries()) {
    const place = towards ?? position ?? [0, 0, 0];
    records.set([...place, radius, ...weighted(intensity, group), towards ? 1 : 0], 20 * probes.length + 8 * l);
  }
}

/** The mirror that looks largest from `eye`, if any is worth drawing the scene again for. */
export function chooseMirror(
  mirrors: StoredMirror[],
  eye: Triple,
  isInView: (mirror: StoredMirror) => boolean,
): StoredMirror | undefined {
  let [chosen, largestRadians]: [StoredMirror | undefined, number] = [undefined, 0.02];
  for (const mirror of mirrors) {
    const [x, y, z] = mirror.centre.map((value, c) => (eye[c] ?? 0) - value) as Triple;
    const radians = mirror.radius / Math.hypot(x, y, z);
    const facing = x * mirror.normal[0] + y * mirror.normal[1] + z * mirror.normal[2];
    if (radians > largestRadians && facing > 0 && isInView(mirror)) [chosen, largestRadians] = [mirror, radians];
  }
  return chosen;
}

/** How far a point may be from the mirror's plane. */
export function toleranceOf(mirror: StoredMirror): number {
  return 0.01 * mirror.radius;
}
