import { type Camera, LOD, Object3D } from 'three';
import type { PlacedLevel } from './placed_level.js';

/**
 * A child of a level's root, through which the level hears of each frame before its lights are gathered. It is an LOD,
 * since both renderers call one with the camera at that moment.
 */
export class Director extends LOD {
  /** A copy has its original's, until it finds itself in a clone of the level. */
  declare level?: PlacedLevel;

  constructor(level?: PlacedLevel) {
    super();
    Object.defineProperty(this, 'level', { writable: true, value: level });
    this.name = 'Kiln';
    this.layers.enableAll();
  }

  // SkeletonUtils.clone expects a copy to have the same children, which an LOD's would lack.
  override copy(source: this, recursive?: boolean): this {
    this.level = source.level;
    return Object3D.prototype.copy.call(this, source, recursive) as this;
  }

  override updateMatrixWorld(force?: boolean): void {
    this.level?.around(this).beforeFrame(this);
    super.updateMatrixWorld(force);
  }

  override update(camera: Camera): void {
    this.level?.around(this).advance(this, camera);
  }
}
