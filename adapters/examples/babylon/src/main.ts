import { ArcRotateCamera } from '@babylonjs/core/Cameras/arcRotateCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { AppendSceneAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { ImageProcessingConfiguration } from '@babylonjs/core/Materials/imageProcessingConfiguration.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateSphere } from '@babylonjs/core/Meshes/Builders/sphereBuilder.js';
import { Scene } from '@babylonjs/core/scene.js';
import '@babylonjs/core/Loading/loadingScreen.js';
import '@babylonjs/loaders/glTF/2.0/index.js';
import { lightingOf, registerKilnLighting } from 'kiln-babylon';

async function start(): Promise<void> {
  const engine = new Engine(document.querySelector('canvas'), true);
  const scene = new Scene(engine);
  scene.useRightHandedSystem = true;

  registerKilnLighting();
  await AppendSceneAsync('level.glb', scene);
  const lighting = lightingOf(scene)!;
  const processing = scene.imageProcessingConfiguration;
  processing.toneMappingEnabled = true;
  processing.toneMappingType = ImageProcessingConfiguration.TONEMAPPING_KHR_PBR_NEUTRAL;
  processing.exposure = lighting.exposure;

  // An object of your own, lit by the probes wherever it goes.
  const ball = CreateSphere('ball', { diameter: 0.6 }, scene);
  ball.material = Object.assign(new PBRMaterial('ball', scene), { metallic: 0, roughness: 0.4 });
  lighting.probes?.addTo(ball.material);

  const slider = document.querySelector('input')!;
  slider.addEventListener('input', () => lighting.groups.get('fire')?.set(slider.valueAsNumber));

  const camera = new ArcRotateCamera('eye', 0, 0, 1, new Vector3(0.5, 1.6, 0), scene);
  camera.setPosition(new Vector3(2.3, 1.2, 4.3));
  Object.assign(camera, { fov: Math.PI / 3, minZ: 0.1 }).attachControl();
  scene.activeCamera = camera;

  addEventListener('resize', () => engine.resize());
  engine.runRenderLoop(() => {
    const turn = performance.now() / 2000;
    ball.position.set(2 * Math.cos(turn), 1.2, 2 * Math.sin(turn));
    scene.render();
  });
}

// Not awaited here, since the shaders that Babylon.js imports later would then wait for this module.
void start();
