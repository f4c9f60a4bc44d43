import { kilnLighting, lightingOf, type SceneLighting } from 'kiln-three';
import type { Group, WebGLRenderer } from 'three';
import { readGlitter } from '../../shared/effects/tags.js';
import { type Document, KILN_LIGHTING, MOZ_LIGHTMAP, STRIPPED, wasStripped } from '../../shared/format.js';
import { parseGlb } from './parse_glb.js';

export interface BakedFile {
  bytes: ArrayBuffer;
  document: Document;
  root: Group;
  lighting: SceneLighting;
  /** It has fire or glitter. */
  isAnimated: boolean;
}

const HEADER_BYTES = 20;

// Before three.js sees it, so that an unbaked file is told so, and not that it needs some decoder or other file.
function bakedDocumentIn(bytes: ArrayBuffer): Document {
  const text = (start: number, end: number): string => new TextDecoder().decode(bytes.slice(start, end));
  if (bytes.byteLength < HEADER_BYTES || text(0, 4) !== 'glTF')
    throw new Error('It is not a GLB file. Bake with -o NAME.glb.');
  const header = new DataView(bytes);
  if (header.getUint32(8, true) > bytes.byteLength) throw new Error('It is cut short.');
  const document = JSON.parse(text(HEADER_BYTES, HEADER_BYTES + header.getUint32(12, true))) as Document;
  if (wasStripped(document)) throw new Error(STRIPPED);
  if (![KILN_LIGHTING, MOZ_LIGHTMAP].some((name) => document.extensionsUsed?.includes(name))) {
    throw new Error('It is not baked, or was baked with --unlit, which any viewer shows. Run kiln bake on it first.');
  }
  return document;
}

/** Throws an Error whose message can be shown after the file's name. */
export async function readBakedFile(bytes: ArrayBuffer, renderer: WebGLRenderer): Promise<BakedFile> {
  const document = bakedDocumentIn(bytes);
  const { scene: root } = await parseGlb(bytes, renderer, kilnLighting());
  const lighting = lightingOf(root);
  if (!lighting || !(lighting.pages.length || lighting.probes)) throw new Error('It has no lightmap and no probes.');
  const isAnimated = lighting.effects.fires.length > 0 || (document.materials ?? []).some(readGlitter);
  return { bytes, document, root, lighting, isAnimated };
}
