import { kilnLighting, lightingOf, type SceneLighting } from 'kiln-three';
import { type Group, LoadingManager, type WebGLRenderer } from 'three';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { KILN_LIGHTING, MOZ_LIGHTMAP, STRIPPED, wasStripped } from '../../shared/format.js';

export interface BakedFile {
  root: Group;
  lighting: SceneLighting;
}

const HEADER_BYTES = 20;

// Before three.js sees it, so that an unbaked file is told so, and not that it needs some decoder or other file.
function checkIsBaked(bytes: ArrayBuffer): void {
  const text = (start: number, end: number): string => new TextDecoder().decode(bytes.slice(start, end));
  if (bytes.byteLength < HEADER_BYTES || text(0, 4) !== 'glTF')
    throw new Error('It is not a GLB file. Bake with -o NAME.glb.');
  const header = new DataView(bytes);
  if (header.getUint32(8, true) > bytes.byteLength) throw new Error('It is cut short.');
  const document = JSON.parse(text(HEADER_BYTES, HEADER_BYTES + header.getUint32(12, true))) as {
    extensionsUsed?: string[];
    asset?: { extras?: unknown };
  };
  if (wasStripped(document)) throw new Error(STRIPPED);
  if (![KILN_LIGHTING, MOZ_LIGHTMAP].some((name) => document.extensionsUsed?.includes(name))) {
    throw new Error('It is not baked. Run kiln bake on it first.');
  }
}

/** Throws an Error whose message can be shown after the file's name. */
export async function readBakedFile(bytes: ArrayBuffer, renderer: WebGLRenderer): Promise<BakedFile> {
  checkIsBaked(bytes);
  // A baked file holds all that it needs, so one that names another address is not followed there.
  const embeddedOnly = new LoadingManager().setURLModifier((url) => (/^(blob|data):/.test(url) ? url : 'data:,'));
  const basis = new KTX2Loader().detectSupport(renderer);
  const draco = new DRACOLoader();
  try {
    const gltf = await new GLTFLoader(embeddedOnly)
      .setKTX2Loader(basis)
      .setDRACOLoader(draco)
      .register(kilnLighting())
      .parseAsync(bytes, '');
    const lighting = lightingOf(gltf);
    if (!lighting || !(lighting.pages.length || lighting.probes)) throw new Error('It has no lightmap and no probes.');
    return { root: gltf.scene, lighting };
  } finally {
    basis.dispose();
    draco.dispose();
  }
}
