import { type Camera, FloatType, type Object3D, type Scene, type WebGLRenderer, WebGLRenderTarget } from 'three';

const SIDE = 48;
const MIDDLE_GREY = 0.18;

function readRadiance(renderer: WebGLRenderer, object: Object3D, camera: Camera, side: number): Float32Array {
  const target = new WebGLRenderTarget(side, side, { type: FloatType });
  const pixels = new Float32Array(4 * side * side);
  renderer.setRenderTarget(target);
  renderer.setClearColor(0);
  renderer.render(object, camera);
  renderer.readRenderTargetPixels(target, 0, 0, side, side, pixels);
  renderer.setRenderTarget(null);
  target.dispose();
  return pixels;
}

/** Of one object alone, in cd/m², for a camera that sees one pixel. */
export function readLuminance(renderer: WebGLRenderer, object: Object3D, camera: Camera): number {
  const [red = 0, green = 0, blue = 0] = readRadiance(renderer, object, camera, 1);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** The exposure that brings what the camera sees to middle grey, leaving out the sky and the darkest fifth. */
export function meterExposure(renderer: WebGLRenderer, scene: Scene, camera: Camera): number {
  const { background } = scene;
  scene.background = null;
  const pixels = readRadiance(renderer, scene, camera, SIDE);
  scene.background = background;

  const lit = pixels.filter((value, i) => i % 4 === 1 && value > 0).sort();
  const counted = lit.subarray(Math.floor(lit.length / 5));
  const meanLog = counted.reduce((sum, value) => sum + Math.log(value), 0) / counted.length;
  return Number.isFinite(meanLog) ? MIDDLE_GREY / Math.exp(meanLog) : 1;
}
