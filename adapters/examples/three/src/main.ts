// For a WebGLRenderer, import from 'kiln-three' and 'three' instead.
import { kilnLighting, lightingOf } from 'kiln-three/webgpu';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import * as THREE from 'three/webgpu';

const canvas = document.querySelector('canvas')!;
const renderer = new THREE.WebGPURenderer({ canvas, antialias: true });

const gltf = await new GLTFLoader().register(kilnLighting()).loadAsync('level.glb');
const lighting = lightingOf(gltf)!;
const scene = new THREE.Scene().add(gltf.scene);
scene.background = lighting.sky.picture ?? null;
scene.backgroundIntensity = lighting.sky.radiance.g;
renderer.toneMapping = THREE.NeutralToneMapping;
renderer.toneMappingExposure = lighting.exposure;

// An object of your own, lit by the probes wherever it goes.
const ball = new THREE.Mesh(new THREE.SphereGeometry(0.3), new THREE.MeshStandardMaterial({ roughness: 0.4 }));
lighting.probes?.light(ball);
scene.add(ball);

const slider = document.querySelector('input')!;
slider.addEventListener('input', () => lighting.groups.get('fire')?.set(slider.valueAsNumber));

const camera = new THREE.PerspectiveCamera(60, 1, 0.1, 200);
camera.position.set(2.3, 1.2, 4.3);
const controls = new OrbitControls(camera, canvas);
controls.target.set(0.5, 1.6, 0);

function resize(): void {
  renderer.setDrawingBufferSize(innerWidth, innerHeight, devicePixelRatio);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener('resize', resize);
resize();

await renderer.setAnimationLoop((milliseconds) => {
  ball.position.set(2 * Math.cos(milliseconds / 2000), 1.2, 2 * Math.sin(milliseconds / 2000));
  controls.update();
  renderer.render(scene, camera);
});
