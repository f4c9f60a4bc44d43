// A stage draws the open file with one engine, on a canvas of its own, from the page's camera.
import type { Effects, LightGroup, SceneLighting } from 'kiln-three';
import type { PerspectiveCamera, Scene, WebGLRenderer } from 'three';
import { backgroundOf } from '../../../three/src/sky.js';
import type { BakedFile } from '../baked_file.js';

export interface Frame {
  camera: PerspectiveCamera;
  exposure: number;
  /** Of light groups, by name. */
  weights: Map<string, number>;
  /** Undefined lets fire and glitter run. */
  seconds?: number;
  /** In CSS pixels. */
  width: number;
  height: number;
}

export interface Stage {
  /** False if some of it is still being compiled, so that it must be drawn again. */
  draw(frame: Frame): boolean;
  dispose(): void;
}

export type OpenStage = (canvas: HTMLCanvasElement, file: BakedFile) => Promise<Stage>;

export function applyFrame(lighting: { groups: Map<string, LightGroup>; effects: Effects }, frame: Frame): void {
  for (const [name, group] of lighting.groups) group.set(frame.weights.get(name) ?? 1);
  lighting.effects.seconds = frame.seconds;
}

/** Setting a canvas's size clears it, even if that is the same. */
export function fit(renderer: Pick<WebGLRenderer, 'domElement' | 'setDrawingBufferSize'>, frame: Frame): void {
  const [width, height] = [frame.width, frame.height].map((pixels) => Math.floor(pixels * window.devicePixelRatio));
  if (renderer.domElement.width !== width || renderer.domElement.height !== height)
    renderer.setDrawingBufferSize(frame.width, frame.height, window.devicePixelRatio);
}

export function showSky(scene: Scene, sky: SceneLighting['sky']): void {
  Object.assign(scene, backgroundOf(sky));
}
