// What differs between three.js's two renderers. All else imports only the classes that they share.
import type { Camera, Material, Object3D, RenderTarget, Scene, WebGLRenderer } from 'three';
import type { BlockFormat } from '../../shared/engine.js';
import type { PlacedLevel } from './placed_level.js';

/** One object, about to be drawn. Of the renderer, only what both kinds have is used. */
export interface Draw {
  renderer: WebGLRenderer;
  scene: Scene;
  camera: Camera;
  object: Object3D;
}

/** Brings the uniforms of the level that is being drawn up to date, and returns it. */
export type Prepare = (draw: Draw) => PlacedLevel;

export interface Backend {
  /** Whether it gives Kiln's shaders world space, or else view space. */
  shadesInWorld: boolean;
  /** Whether a render target's first row is at the top. */
  drawsTopDown(renderer: Draw['renderer']): boolean;
  supportsBlocks(format: BlockFormat): boolean | Promise<boolean>;
  /** Makes the material run the code of its binding. It is called again whenever that changes. */
  shade(material: Material): void;
  /** `prepare` must be called before each draw. */
  flameMaterial(prepare: Prepare, level: PlacedLevel): Material;
  /** Of half floats, and multisampled. */
  renderTarget(): RenderTarget;
}
