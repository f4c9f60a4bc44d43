import type { Object3D } from 'three';

export function sceneOf(object: Object3D): Object3D {
  return object.parent ? sceneOf(object.parent) : object;
}

/** Whether it and all above it are visible. */
export function isShown(object: Object3D | null): boolean {
  return !object || (object.visible && isShown(object.parent));
}
