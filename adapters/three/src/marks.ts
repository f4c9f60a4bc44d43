// What the adapter notes in an object's userData, since that alone survives every way of cloning a scene.
import type { Object3D } from 'three';
import type { NodeLighting, Triple } from '../../shared/format.js';

export interface Mark {
  /** Tells the file from others that have been loaded. */
  file: number;
  isRoot?: boolean;
  /** The index of a node on which a fire stands. */
  fire?: number;
  /** For glitter: a mesh's node, its primitive, and how many primitives the node has. */
  piece?: Triple;
  /** `colour` is at a weight of 1. */
  light?: Omit<NodeLighting, 'rectangle'> & { colour: Triple };
}

export function markOf(object: Object3D): Mark | undefined {
  return object.userData.kilnMark as Mark | undefined;
}

export function addMark(object: Object3D, mark: Mark): void {
  object.userData.kilnMark = { ...markOf(object), ...mark };
}

/** As `lightWeight` takes it, in shaders/lightmap.glsl, for a surface that holds that file's baked light. */
export function codeOfLight(light: Object3D, file: number): number {
  const mark = markOf(light);
  if (mark?.light?.lightMode === 'baked') return 0;
  return mark?.file === file ? 2 + (mark.light?.shadowMaskChannel ?? -1) : 1;
}
