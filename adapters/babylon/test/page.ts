import { Camera } from '@babylonjs/core/Cameras/camera.js';
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { AppendSceneAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { RawCubeTexture } from '@babylonjs/core/Materials/Textures/rawCubeTexture.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { MeshoptCompression } from '@babylonjs/core/Meshes/Compression/meshoptCompression.js';
import { Scene } from '@babylonjs/core/scene.js';
import '@babylonjs/core/Loading/loadingScreen.js';
import '@babylonjs/core/Materials/Textures/baseTexture.polynomial.js';
import { KHR_materials_variants } from '@babylonjs/loaders/glTF/2.0/index.js';
import { lightingOf, registerKilnLighting } from 'kiln-babylon';
import { HALF_METRES as H, serve, SIDE } from '../../testing/measure.js';

const canvas = Object.assign(document.createElement('canvas'), { width: SIDE, height: SIDE });
const engine = new Engine(canvas, false, { preserveDrawingBuffer: true });
let scene;

// Babylon.js would download its own.
MeshoptCompression.Configuration.decoder.url = '/meshoptimizer/meshopt_decoder.cjs';

async function draw(glb, { exposure, environment, hdr, clone, hemisphere, variant, eye, leftHanded, metered }) {
  scene?.dispose();
  scene = new Scene(engine);
  scene.clearColor.set(0, 0, 0, 1);
  scene.useRightHandedSystem = !leftHanded;
  scene.imageProcessingConfiguration.exposure = exposure;
  const camera = new FreeCamera('above', new Vector3(0, 50, 0), scene);
  Object.assign(camera, {
    mode: Camera.ORTHOGRAPHIC_CAMERA,
    orthoLeft: -H,
    orthoRight: H,
    orthoTop: H,
    orthoBottom: -H,
  });
  camera.rotation.set(-Math.PI / 2, 0, 0);
  if (eye) {
    Object.assign(camera, { mode: Camera.PERSPECTIVE_CAMERA, fov: Math.PI / 2, minZ: 0.1 });
    // In a left-handed scene, the loader flips X.
    camera.position.set(leftHanded ? -eye[0] : eye[0], eye[1], eye[2]);
    camera.setTarget(camera.position.add(new Vector3(0, 0, -1)));
  }
  if (environment)
    scene.environmentTexture = new RawCubeTexture(scene, Array(6).fill(new Uint8Array(16 * 16 * 4).fill(255)), 16);
  if (hemisphere) new HemisphericLight('sky', Vector3.Up(), scene);

  // Babylon.js would download these for an area light.
  const table = RawTexture.CreateRGBATexture(new Uint8Array(4).fill(255), 1, 1, scene);
  scene._ltcTextures = { LTC1: table, LTC2: table };
  registerKilnLighting({ hdr });
  await AppendSceneAsync(glb, scene, { pluginExtension: '.glb' });
  if (variant !== undefined) KHR_materials_variants.SelectVariant(scene.getMeshByName('__root__'), String(variant));
  if (clone) for (const mesh of scene.meshes) mesh.material &&= mesh.material.clone('clone');
  if (metered) scene.imageProcessingConfiguration.exposure = lightingOf(scene).exposure;
  await scene.whenReadyAsync();
  const before = engine._drawCalls.current;
  scene.render();
  window.drawCalls = engine._drawCalls.current - before;
  window.usesBlocks = scene.textures.some((texture) => texture.url?.endsWith('.ktx'));
  // A mirror's shaders are compiled in the background, once it is in view.
  while (eye && !engine.areAllEffectsReady()) await new Promise(requestAnimationFrame);
  if (eye) scene.render();
  return canvas;
}

serve(draw, (value) => value ** 2.2);
