import * as kiln from 'kiln-three/webgpu';
import { float, vec3 } from 'three/tsl';
import { MeshPhysicalNodeMaterial, NodeMaterial, WebGPURenderer } from 'three/webgpu';
import { serveThree } from './three.js';

const MATERIALS = {
  standard: () =>
    new MeshPhysicalNodeMaterial({
      colorNode: vec3(0, 0.25, 0),
      specularIntensityNode: float(0),
      specularIntensity: 0,
    }),
  lux: () => Object.assign(new NodeMaterial(), { colorNode: kiln.bakedLux().mul(vec3(0.25 / Math.PI, 0, 0)) }),
};

const forceWebGL = location.search === '?webgl';
async function makeRenderer() {
  const renderer = await new WebGPURenderer({ forceWebGL, alpha: false }).init();
  if (!forceWebGL && !renderer.backend.isWebGPUBackend) throw new Error('Chromium has no WebGPU');
  return renderer;
}

await serveThree(makeRenderer, kiln, (_material, { nodes }) => MATERIALS[nodes]?.());
