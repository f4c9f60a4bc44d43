import { type Document, type PlatformIO, type Property, type Transform } from '@gltf-transform/core';
import { createDefaultPropertyResolver, createTransform, mergeDocuments } from '@gltf-transform/functions';
import { KILN_EXTENSIONS } from 'kiln-gltf-transform';
import { bake } from '#bake';
import type { BakeOptions } from './options.js';

function replaceContents(target: Document, source: Document): void {
  const root = target.getRoot();
  const held = new Set(
    target
      .getGraph()
      .listEdges()
      .map((edge) => edge.getChild()),
  );
  for (const property of held) if (property !== root) property.dispose();
  for (const extension of root.listExtensionsUsed()) extension.dispose();
  const resolve = createDefaultPropertyResolver(target, source);
  mergeDocuments(target, source, resolve);
  root.copy(source.getRoot(), <T extends Property>(property: T) => resolve(property) as T);
}

/**
 * A step that bakes the document. Its nodes, meshes and the rest are replaced by new ones. `io` writes and reads the
 * document, so it must have the document's extensions and codecs. Kiln's own are added to it.
 */
export function bakeLighting(io: PlatformIO, options: BakeOptions = {}): Transform {
  // eslint-disable-next-line @typescript-eslint/no-misused-promises -- glTF Transform awaits its steps.
  return createTransform('bakeLighting', async (document) => {
    io.registerExtensions(KILN_EXTENSIONS);
    // As a .gltf, since a GLB may have only one buffer. Its files get plain names, whatever the document calls them.
    const { json, resources } = await io.writeJSON(document);
    const files: Record<string, Uint8Array> = {};
    for (const [i, each] of [...(json.buffers ?? []), ...(json.images ?? [])].entries()) {
      const bytes = resources[each.uri ?? ''];
      if (bytes) files[(each.uri = `file-${i}`)] = bytes;
    }
    files['scene.gltf'] = new TextEncoder().encode(JSON.stringify(json));
    const { glb, warnings } = await bake(files, options);
    for (const warning of warnings) document.getLogger().warn(`bakeLighting: ${warning}`);
    replaceContents(document, await io.readBinary(glb));
  });
}
