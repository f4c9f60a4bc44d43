// Loads a level in each engine, in one of three ways, for page.ts to time.
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { AppendSceneAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { DracoDecoder } from '@babylonjs/core/Meshes/Compression/dracoDecoder.js';
import { MeshoptCompression } from '@babylonjs/core/Meshes/Compression/meshoptCompression.js';
import { Scene } from '@babylonjs/core/scene.js';
import '@babylonjs/core/Loading/loadingScreen.js';
import { unregisterGLTFExtension } from '@babylonjs/loaders/glTF/2.0/index.js';
import { registerKilnLighting } from 'kiln-babylon';
import { kilnLighting } from 'kiln-three';
import { kilnLighting as kilnNodeLighting } from 'kiln-three/webgpu';
import * as THREE from 'three';
import { WebGPURenderer } from 'three/webgpu';
import { parseGlb } from '../preview/src/parse_glb.js';

/** `unlit` keeps the file's materials, under no light but an even ambient one. `flat` shows their colours alone. */
export type Way = 'baked' | 'unlit' | 'flat';

export interface View {
  eye: [number, number, number];
  target: [number, number, number];
  /** Makes every material a wholly rough non-metal. */
  matte: boolean;
}

/** It returns once the GPU has finished. */
export type DrawFrame = () => Promise<void>;

/** `load` is given the part that is timed as loading. */
type Open = (
  glb: ArrayBuffer,
  way: Way,
  view: View,
  load: <T>(work: () => Promise<T>) => Promise<T>,
) => Promise<DrawFrame>;

const [WIDTH, HEIGHT] = [640, 360];

function finishWebGl(canvas: HTMLCanvasElement): Promise<void> {
  const gl = canvas.getContext('webgl2')!;
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  return Promise.resolve();
}

function openThree(withNodes: boolean): Open {
  return async (glb, way, { eye, target, matte }, load) => {
    const renderer = withNodes
      ? ((await new WebGPURenderer().init()) as unknown as THREE.WebGLRenderer)
      : new THREE.WebGLRenderer();
    renderer.setSize(WIDTH, HEIGHT);
    renderer.toneMapping = THREE.NeutralToneMapping;
    const plugin = way === 'baked' ? (withNodes ? kilnNodeLighting : kilnLighting)() : undefined;
    const scene = new THREE.Scene().add((await load(() => parseGlb(glb, renderer, plugin))).scene);
    if (way !== 'baked') for (const light of scene.getObjectsByProperty('isLight', true)) light.layers.disableAll();
    if (way === 'unlit') scene.add(new THREE.AmbientLight());
    for (const mesh of scene.getObjectsByProperty('isMesh', true) as THREE.Mesh[]) {
      const material = mesh.material as THREE.MeshStandardMaterial;
      const { color, map, side, alphaTest, transparent } = material;
      const rough = {
        roughness: 1,
        metalness: 0,
        roughnessMap: null,
        metalnessMap: null,
        clearcoat: 0,
        transmission: 0,
      };
      if (way === 'flat') mesh.material = new THREE.MeshBasicMaterial({ color, map, side, alphaTest, transparent });
      else if (matte && material.isMeshStandardMaterial) Object.assign(material, rough);
    }
    const camera = new THREE.PerspectiveCamera(60, WIDTH / HEIGHT, 0.05, 500);
    camera.position.set(...eye);
    camera.lookAt(...target);
    const { backend } = renderer as { backend?: { device: { queue: { onSubmittedWorkDone(): Promise<void> } } } };
    return () => {
      renderer.render(scene, camera);
      return backend?.device.queue.onSubmittedWorkDone() ?? finishWebGl(renderer.domElement);
    };
  };
}

const openBabylon: Open = async (glb, way, { eye, target, matte }, load) => {
  MeshoptCompression.Configuration.decoder.url = '/meshoptimizer/meshopt_decoder.cjs';
  const draco = '/three/examples/jsm/libs/draco/gltf/';
  DracoDecoder.DefaultConfiguration = {
    wasmUrl: `${draco}draco_wasm_wrapper.js`,
    wasmBinaryUrl: `${draco}draco_decoder.wasm`,
  };
  const canvas = Object.assign(document.createElement('canvas'), { width: WIDTH, height: HEIGHT });
  const scene = Object.assign(new Scene(new Engine(canvas, false)), {
    useRightHandedSystem: true,
    ambientColor: Color3.White(),
  });
  scene.imageProcessingConfiguration.toneMappingEnabled = true;
  const camera = Object.assign(new FreeCamera('eye', new Vector3(...eye), scene), { fov: Math.PI / 3, minZ: 0.05 });
  camera.setTarget(new Vector3(...target));
  if (way === 'baked') registerKilnLighting();
  else unregisterGLTFExtension('KILN_lighting');
  await load(() => AppendSceneAsync(new Uint8Array(glb), scene, { pluginExtension: '.glb' }));
  scene.lightsEnabled = way === 'baked';
  for (const material of scene.materials.filter((each) => each instanceof PBRMaterial)) {
    if (way !== 'baked')
      Object.assign(material, { ambientColor: Color3.White(), unlit: way === 'flat', maxSimultaneousLights: 1 });
    if (!matte) continue;
    Object.assign(material, { roughness: 1, metallic: 0, metallicTexture: null });
    material.clearCoat.isEnabled = material.subSurface.isRefractionEnabled = false;
  }
  await scene.whenReadyAsync();
  return () => {
    scene.render();
    return finishWebGl(canvas);
  };
};

export const ENGINES: Record<string, Open> = {
  WebGLRenderer: openThree(false),
  WebGPURenderer: openThree(true),
  'Babylon.js': openBabylon,
};
