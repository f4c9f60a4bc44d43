import { type Camera, FloatType, type Scene, type WebGLRenderer, WebGLRenderTarget } from 'three';

const SIDE = 48;
const MIDDLE_GREY = 0.18;

/** The exposure that brings what the camera sees to middle grey, leaving out the sky and the darkest fifth. */
export function meterExposure(renderer: WebGLRenderer, scene: Scene, camera: Camera): number {
  const target = new WebGLRenderTarget(SIDE, SIDE, { type: FloatType });
  const pixels = new Float32Array(4 * SIDE * SIDE);
  const { background } = scene;
  scene.background = null;
  renderer.setRenderTarget(target);
  renderer.setClearColor(0);
  renderer.render(scene, camera);
  renderer.readRenderTargetPixels(target, 0, 0, SIDE, SIDE, pixels);
  renderer.setRenderTarget(null);
  scene.background = background;
  target.dispose();

  const lit = pixels.filter((value, i) => i % 4 === 1 && value > 0).sort();
  const counted = lit.subarray(Math.floor(lit.length / 5));
  const meanLog = counted.reduce((sum, value) => sum + Math.log(value), 0) / counted.length;
  return Number.isFinite(meanLog) ? MIDDLE_GREY / Math.exp(meanLog) : 1;
}
