import { copyLighting, kilnLighting, lightingOf } from 'kiln-three';
import * as THREE from 'three';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { HALF_METRES as H, linearFromSrgb, serve, SIDE } from '../../testing/measure.js';

const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setSize(SIDE, SIDE);
renderer.toneMapping = THREE.LinearToneMapping;
const draco = new DRACOLoader();
const camera = new THREE.OrthographicCamera(-H, H, H, -H, 1, 100);
camera.position.y = 50;
camera.rotation.x = -Math.PI / 2;

const white = new THREE.DataTexture(new Uint8Array(128 * 64 * 4).fill(255), 128, 64);
white.mapping = THREE.EquirectangularReflectionMapping;
white.needsUpdate = true;

// As three.js's own example does it.
async function selectVariant({ scene, parser }, variant, finalMaterial) {
  for (const mesh of scene.getObjectsByProperty('isMesh', true)) {
    const mapping = mesh.userData.gltfExtensions?.KHR_materials_variants.mappings.find((each) =>
      each.variants.includes(variant),
    );
    if (!mapping) continue;
    mesh.material = await parser.getDependency('material', mapping.material);
    if (finalMaterial) parser.assignFinalMaterial(mesh);
  }
}

// Each keeps one channel of the colour. The second calls the hook that was there before it.
const HOOKS = {
  replacing: () => (shader) => {
    shader.fragmentShader = shader.fragmentShader.replace('#include <color_fragment>', 'diffuseColor.gb *= 0.0;');
  },
  chaining: (earlier) => (shader, renderer) => {
    earlier(shader, renderer);
    shader.fragmentShader = shader.fragmentShader.replace('#include <color_fragment>', 'diffuseColor.rb *= 0.0;');
  },
};

async function draw(glb, options) {
  const { exposure, environment, hemisphere, hdr, clone, lambert, bump, guest, shift = 0, groups = {} } = options;
  const { variant, finalMaterial = true, hook, lookAtSky, metered } = options;
  const loader = new GLTFLoader().setDRACOLoader(draco).register(kilnLighting({ hdr }));
  const gltf = await loader.parseAsync(glb.buffer, '');
  const scene = new THREE.Scene().add(gltf.scene);
  gltf.scene.position.x = shift;
  if (variant !== undefined) await selectVariant(gltf, variant, finalMaterial);
  if (hemisphere) scene.add(new THREE.HemisphereLight());
  if (guest) {
    const plane = new THREE.Mesh(new THREE.PlaneGeometry(2 * H, 2 * H), new THREE.MeshLambertMaterial());
    plane.position.y = guest.height;
    plane.rotation.x = -Math.PI / 2;
    scene.add(plane);
    if (guest.hook) plane.material.onBeforeCompile = HOOKS[guest.hook]();
    lightingOf(gltf).probes.light(plane);
  }
  scene.environment = environment ? white : null;
  scene.traverse((object) => {
    if (!object.isMesh) return;
    if (bump) {
      object.material.normalMap = new THREE.DataTexture(
        new Float32Array([...bump.map((v) => (v + 1) / 2), 1]),
        1,
        1,
        THREE.RGBAFormat,
        THREE.FloatType,
      );
      object.material.normalMap.needsUpdate = true;
      object.material.normalMapType = THREE.ObjectSpaceNormalMap;
    }
    if (hook) object.material.onBeforeCompile = HOOKS[hook](object.material.onBeforeCompile);
    if (clone) object.material = object.material.clone();
    if (lambert)
      object.material = copyLighting(object.material, new THREE.MeshLambertMaterial({ color: object.material.color }));
  });
  // After a first frame, so that weights are seen to change at run time.
  if (Object.keys(groups).length > 0) renderer.render(scene, camera);
  for (const [name, weight] of Object.entries(groups))
    lightingOf(gltf)
      .groups.get(name)
      .set(Array.isArray(weight) ? new THREE.Color().fromArray(weight) : weight);
  renderer.toneMappingExposure = metered ? lightingOf(gltf).exposure : exposure;
  const eye = lookAtSky || options.eye ? new THREE.PerspectiveCamera(options.eye ? 90 : 50) : camera;
  if (options.eye) eye.position.fromArray(options.eye);
  if (lookAtSky) {
    const { picture, radiance } = lightingOf(gltf).sky;
    Object.assign(scene, { background: picture, backgroundIntensity: radiance.g });
    eye.position.y = 50;
    eye.lookAt(new THREE.Vector3(...lookAtSky).add(eye.position));
  }
  renderer.render(scene, eye);
  window.drawCalls = renderer.info.render.calls;
  window.usesBlocks = Boolean(lightingOf(gltf)?.pages[0]?.texture.isCompressedTexture);
  return renderer.domElement;
}

serve(draw, linearFromSrgb);
