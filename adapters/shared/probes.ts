import { emptyTable, type Inputs, type Loader, vec4 } from './engine.js';
import type { Stored, StoredProbes } from './format.js';
import { loadImage, loadTable } from './images.js';
import { paced } from './pacing.js';
import { FLOATS_PER_PROBE, gatherWalls, packHarmonics, WORDS_PER_PROBE } from './probe_packing.js';

export interface Probes<Texture> extends Inputs<Texture> {
  hasFires: boolean;
}

/**
 * Their table has the harmonics of each light group, or else of their sum, then the tree, and then the fires.
 * `groupCount` is 0 where groups are not in use. Throws if they are damaged.
 */
export async function loadProbes<Texture>(
  loader: Loader<Texture>,
  stored: StoredProbes,
  groupCount: number,
  reflectionOfProbe?: Uint8Array,
): Promise<Probes<Texture>> {
  const { counts, corner, spacing } = stored;
  const count = counts[0] * counts[1] * counts[2] + (stored.tree?.probes ?? 0);
  const loadRecords = async (records: Stored, bytesEach: number): Promise<ArrayBuffer> => {
    const bytes = await loadTable(loader, records);
    if (bytes.byteLength !== bytesEach * count)
      throw new Error(`${bytes.byteLength} bytes do not hold ${count} probes`);
    return bytes;
  };
  const parts = groupCount > 0 ? stored.groups : [stored.harmonics];
  if (parts?.length !== Math.max(groupCount, 1)) throw new Error('they lack some light groups');
  const harmonics: Float32Array[] = [];
  for (const part of parts) harmonics.push(new Float32Array(await loadRecords(part, 4 * FLOATS_PER_PROBE)));
  const tree = new Uint32Array(stored.tree ? await loadTable(loader, stored.tree) : new ArrayBuffer(0));
  const fires = groupCount > 0 && stored.fires ? new Uint32Array(await loadRecords(stored.fires, 8)) : undefined;

  const treeStart = 2 * count * parts.length;
  const firesStart = treeStart + Math.ceil(tree.length / 4);
  const table = emptyTable(firesStart + (fires ? count : 0));
  for (const [part, floats] of harmonics.entries()) {
    const packed = new Uint8Array(table.texels.buffer, 4 * WORDS_PER_PROBE * count * part);
    await paced(count, 256, (from, to) => packHarmonics(floats, from, to, packed, reflectionOfProbe));
  }
  table.texels.set(tree, 4 * treeStart);
  fires?.forEach((word, i) => (table.texels[4 * (firesStart + (i >> 1)) + (i & 1)] = word));
  const walls = await gatherWalls(await loadImage(loader, stored.visibility, 'amounts'));
  return {
    hasFires: fires !== undefined,
    uniforms: {
      kilnProbeGrid: vec4(...corner.map((low) => low + spacing / 2), spacing),
      kilnProbeCounts: vec4(...counts, count),
      kilnProbeStarts: vec4(stored.tree ? treeStart : 0, firesStart),
    },
    textures: { kilnProbeTable: loader.textures.create(table), kilnProbeWalls: loader.textures.create(walls) },
  };
}
