import { Camera } from '@babylonjs/core/Cameras/camera.js';
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { AppendSceneAsync, LoadAssetContainerAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { RawCubeTexture } from '@babylonjs/core/Materials/Textures/rawCubeTexture.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreatePlane } from '@babylonjs/core/Meshes/Builders/planeBuilder.js';
import { MeshoptCompression } from '@babylonjs/core/Meshes/Compression/meshoptCompression.js';
import { Scene } from '@babylonjs/core/scene.js';
import '@babylonjs/core/Loading/loadingScreen.js';
import '@babylonjs/core/Materials/Textures/baseTexture.polynomial.js';
import { KHR_materials_variants } from '@babylonjs/loaders/glTF/2.0/index.js';
import { lightingOf, registerKilnLighting } from 'kiln-babylon';
import { HALF_METRES as H, loseAndRestore, serve, setUpEffects, SIDE } from './measure.js';

const canvas = Object.assign(document.createElement('canvas'), { width: SIDE, height: SIDE });
const engine =
  location.search === '?webgpu'
    ? new WebGPUEngine(canvas, { antialias: false, enableAllFeatures: true })
    : new Engine(canvas, false, { preserveDrawingBuffer: true });
await engine.initAsync?.();
let scene, root;

// Babylon.js would download its own.
MeshoptCompression.Configuration.decoder.url = '/meshoptimizer/meshopt_decoder.cjs';

function setUpScene({ exposure, environment, hemisphere, eye, leftHanded }) {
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
}

// It is turned as three.js's is, so that the same normal map serves.
function addGuest(lighting, { height, unbound }) {
  const plane = CreatePlane('guest', { size: 2 * H, sideOrientation: 1 }, scene);
  plane.position.y = height;
  plane.rotation.x = -Math.PI / 2;
  plane.material = Object.assign(new PBRMaterial('guest', scene), { metallic: 0, roughness: 1, metallicF0Factor: 0 });
  plane.material.backFaceCulling = false;
  if (!unbound) lighting.probes.addTo(plane.material);
}

function changeMaterial(mesh, { bump, clone, legacy }) {
  const { material } = mesh;
  if (bump) {
    const texel = Uint8Array.from([...bump, 1], (value) => Math.round(127.5 * (value + 1)));
    material.bumpTexture = RawTexture.CreateRGBATexture(texel, 1, 1, scene);
    material.useObjectSpaceNormalMap = true;
  }
  if (legacy !== undefined) material.brdf.useLegacySpecularEnergyConservation = legacy;
  if (clone) mesh.material = material.clone('clone');
}

function drawFrame() {
  engine.beginFrame();
  const before = engine._drawCalls.current;
  scene.render();
  window.drawCalls = engine._drawCalls.current - before;
  engine.endFrame();
}

// Shaders are compiled in the background, and some only once a mirror, glass or a light is seen to need them.
async function settle() {
  for (let pass = 0; pass < 3; pass++) {
    do await new Promise((resume) => setTimeout(resume, 2));
    while (!scene.isReady() || !engine.areAllEffectsReady());
    drawFrame();
  }
}

async function draw(glb, options) {
  const { hdr, variant, metered, guest, groups = {}, shift = 0 } = options;
  if (!options.sameScene) setUpScene(options);
  registerKilnLighting({ hdr });
  const container = await (options.container ? LoadAssetContainerAsync : AppendSceneAsync)(glb, scene, {
    pluginExtension: '.glb',
  });
  window.shownBeforeAdding = scene.meshes.length + scene.lights.length;
  container?.addAllToScene();
  root = scene.meshes.findLast(({ name }) => name === '__root__');
  const lighting = lightingOf(scene);
  if (options.alsoLoad) await AppendSceneAsync(options.alsoLoad, scene);
  window.mostLights = Math.max(...scene.materials.map((each) => each.maxSimultaneousLights ?? 0));
  const snuff = setUpEffects(lighting, options);
  root.position.x = shift;
  if (variant !== undefined) KHR_materials_variants.SelectVariant(root, String(variant));
  if (guest) addGuest(lighting, guest);
  for (const mesh of scene.meshes) if (mesh.material) changeMaterial(mesh, options);
  if (metered) scene.imageProcessingConfiguration.exposure = lighting.exposure;
  const finishes = options.matteAtFirst ? scene.materials.map((each) => [each, each.roughness, each.metallic]) : [];
  for (const [material] of finishes) Object.assign(material, { roughness: 1, metallic: 0 });
  await settle();
  for (const [material, roughness, metallic] of finishes) Object.assign(material, { roughness, metallic });
  if (options.matteAtFirst) await settle();
  if (options.freeze) {
    scene.freezeMaterials();
    await settle();
  }
  if (options.disable) scene.getNodeByName(options.disable).setEnabled(false);
  for (const [name, weight] of Object.entries(groups)) lighting.groups.get(name).set(weight);
  snuff();
  if (options.loseContext) {
    const restored = new Promise((resume) => engine.onContextRestoredObservable.addOnce(resume));
    await Promise.all([loseAndRestore(canvas), restored]);
    // It takes Babylon.js a few frames to make its table of the BRDF again.
    do await settle().then(() => new Promise(requestAnimationFrame));
    while (scene.environmentBRDFTexture.isRGBD || !scene.environmentBRDFTexture.isReady());
  }
  drawFrame();
  window.usesBlocks = scene.textures.some((texture) => texture.url?.endsWith('.ktx'));
  return canvas;
}

serve({
  draw,
  decode: (value) => value ** 2.2,
  unload: () => root?.isDisposed() === false && root.dispose(false, true),
});
