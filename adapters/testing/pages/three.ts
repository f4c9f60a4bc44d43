// What both of three.js's renderers draw for the tests.
import * as THREE from 'three';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { HALF_METRES as H, linearFromSrgb, loseAndRestore, serve, setUpEffects, SIDE } from './measure.js';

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

function bumpMap(normal) {
  const texels = Uint16Array.from([...normal.map((value) => (value + 1) / 2), 1], THREE.DataUtils.toHalfFloat);
  return Object.assign(new THREE.DataTexture(texels, 1, 1, THREE.RGBAFormat, THREE.HalfFloatType), {
    needsUpdate: true,
  });
}

function setWeights(lighting, groups = {}) {
  for (const [name, weight] of Object.entries(groups))
    lighting.groups.get(name).set(Array.isArray(weight) ? new THREE.Color().fromArray(weight) : weight);
}

/** `customise` may change a material, or return another to take its place. */
export async function serveThree(makeRenderer, { copyLighting, kilnLighting, lightingOf }, customise) {
  async function openRenderer(toneMappingExposure) {
    const made = Object.assign(await makeRenderer(), { toneMapping: THREE.LinearToneMapping, toneMappingExposure });
    made.setSize(SIDE, SIDE);
    return made;
  }

  let renderer = await openRenderer(1);
  let lighting;

  function addGuest(scene, guest) {
    const plane = new THREE.Mesh(new THREE.PlaneGeometry(2 * H, 2 * H), new THREE.MeshLambertMaterial());
    plane.position.y = guest.height;
    plane.rotation.x = -Math.PI / 2;
    plane.material = customise(plane.material, guest) ?? plane.material;
    if (!guest.unbound) lighting.probes.light(plane);
    scene.add(plane);
  }

  function changeMaterial(mesh, options) {
    const { material } = mesh;
    if (options.bump)
      Object.assign(material, {
        normalMap: bumpMap(options.bump),
        normalScale: new THREE.Vector2(1, 1),
        normalMapType: THREE.ObjectSpaceNormalMap,
      });
    const other = options.lambert
      ? new THREE.MeshLambertMaterial({ color: material.color })
      : customise(material, options);
    if (other) mesh.material = copyLighting(material, other);
    if (options.clone) mesh.material = mesh.material.clone();
    if (options.clone === 'with its hook') mesh.material.onBeforeCompile = material.onBeforeCompile;
  }

  async function draw(glb, options) {
    const { exposure, environment, hemisphere, hdr, guest, shift = 0, groups, clones } = options;
    const { variant, finalMaterial = true, lookAtSky, metered } = options;
    const loader = new GLTFLoader().setDRACOLoader(draco).register(kilnLighting({ hdr }));
    const gltf = await loader.parseAsync(glb.buffer, '');
    lighting = lightingOf(gltf);
    const snuff = setUpEffects(lighting, options);
    const scene = new THREE.Scene().add(gltf.scene);
    gltf.scene.position.x = shift;
    for (const each of clones ?? []) {
      const clone = gltf.scene.clone().translateX(each.x);
      scene.remove(gltf.scene).add(clone);
      if (each.groups) setWeights(lightingOf(clone), each.groups);
    }
    if (variant !== undefined) await selectVariant(gltf, variant, finalMaterial);
    if (hemisphere) scene.add(new THREE.HemisphereLight());
    if (guest) addGuest(scene, guest);
    scene.environment = environment ? white : null;
    for (const mesh of scene.getObjectsByProperty('isMesh', true)) changeMaterial(mesh, options);
    renderer.toneMappingExposure = metered ? lighting.exposure : exposure;
    const eye = lookAtSky || options.eye ? new THREE.PerspectiveCamera(options.eye ? 90 : 50) : camera;
    if (options.eye) eye.position.fromArray(options.eye);
    if (lookAtSky) {
      Object.assign(scene, { background: lighting.sky.picture, backgroundIntensity: lighting.sky.radiance.g });
      eye.position.y = 50;
      eye.lookAt(new THREE.Vector3(...lookAtSky).add(eye.position));
    }
    // After a first frame, so that these are seen to change at run time.
    const finishes = options.matteAtFirst
      ? scene.getObjectsByProperty('isMesh', true).map(({ material }) => [material, { ...material }])
      : [];
    for (const [material] of finishes) Object.assign(material, { roughness: 1, metalness: 0 });
    const drawAndWait = async () => {
      renderer.render(scene, eye);
      for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    };
    if (groups || options.snuffFor || options.matteAtFirst) await drawAndWait();
    for (const [material, { roughness, metalness }] of finishes) Object.assign(material, { roughness, metalness });
    if (options.matteAtFirst) await drawAndWait();
    setWeights(lighting, groups);
    snuff();
    if (options.loseContext && renderer.isWebGLRenderer) await loseAndRestore(renderer.domElement);
    else if (options.loseContext) {
      // It cannot recover, so another takes its place.
      renderer.dispose();
      renderer = await openRenderer(exposure);
    }
    let meshesDrawn = 0;
    for (const mesh of scene.getObjectsByProperty('isMesh', true)) mesh.onAfterRender = () => meshesDrawn++;
    renderer.render(scene, eye);
    window.lightsOn = scene.getObjectsByProperty('isLight', true).filter(({ layers }) => layers.mask).length;
    window.drawCalls = meshesDrawn;
    window.usesBlocks = Boolean(lighting?.pages[0]?.texture.isCompressedTexture);
    return renderer.domElement;
  }

  serve({ draw, decode: linearFromSrgb, unload: () => lighting?.dispose() });
}
