// Gives each mesh, or each of its thin instances, its rectangle of the lightmap, as an instanced vertex attribute.
import { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { ArrayItem, type GLTFLoader } from '@babylonjs/loaders/glTF/2.0/glTFLoader.js';
import type { INode } from '@babylonjs/loaders/glTF/2.0/glTFLoaderInterfaces.js';
import * as format from '../../shared/format.js';

export const RECTANGLE_ATTRIBUTE = 'kilnRectangle';

/** Returns the node's page, if it names one. */
export async function setRectangles(loader: GLTFLoader, node: INode): Promise<number | undefined> {
  const meshes = (node._primitiveBabylonMeshes ?? []).filter((mesh) => mesh instanceof Mesh);
  const index = format.instanceRectanglesOf(node);
  if (index !== undefined && meshes.length > 0) {
    const context = `/accessors/${index}`;
    const floats = await loader._loadFloatAccessorAsync(context, ArrayItem.Get(context, loader.gltf.accessors, index));
    for (const mesh of meshes) mesh.thinInstanceSetBuffer(RECTANGLE_ATTRIBUTE, floats, 4, true);
  }
  const { rectangle } = format.nodeLightingOf(node);
  if (!rectangle) return undefined;
  for (const mesh of meshes) {
    const values = Float32Array.of(...rectangle.offset, ...rectangle.scale);
    const shape = { stride: 4, size: 4, instanced: true };
    mesh.setVerticesBuffer(new VertexBuffer(mesh.getEngine(), values, RECTANGLE_ATTRIBUTE, shape));
  }
  return rectangle.page;
}
