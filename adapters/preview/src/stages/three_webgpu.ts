import { kilnLighting, lightingOf } from 'kiln-three/webgpu';
import type { WebGLRenderer } from 'three';
import { NeutralToneMapping, PerspectiveCamera, Scene, WebGPURenderer } from 'three/webgpu';
import { parseGlb } from '../parse_glb.js';
import { applyFrame, fit, type OpenStage, showSky } from './stage.js';

/** It falls back on WebGL 2 by itself. */
export const openThreeWebGpu: OpenStage = async (canvas, { bytes }) => {
  const renderer = await new WebGPURenderer({ canvas, antialias: true, alpha: false }).init();
  renderer.toneMapping = NeutralToneMapping;
  const gltf = await parseGlb(bytes, renderer as unknown as WebGLRenderer, kilnLighting());
  const [lighting, scene] = [lightingOf(gltf)!, new Scene().add(gltf.scene)];
  const camera = new PerspectiveCamera();
  showSky(scene, lighting.sky);
  return {
    draw(frame) {
      applyFrame(lighting, frame);
      fit(renderer, frame);
      renderer.toneMappingExposure = frame.exposure;
      // It would change the projection of the page's own.
      renderer.render(scene, camera.copy(frame.camera));
      return true;
    },
    dispose() {
      lighting.dispose();
      void renderer.dispose();
    },
  };
};
