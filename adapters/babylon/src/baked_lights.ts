// Babylon.js can give a mesh only a few lights. A level's baked lights are wanted only by meshes that have none of its
// baked light, so they are kept off every layer unless the scene has such meshes.
import type { Light } from '@babylonjs/core/Lights/light.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { holdsBakedLight } from '../../shared/baked_file.js';
import { chooseLights } from '../../shared/light_choice.js';
import { bindingOf } from './material_plugin.js';

const MOST_BAKED_LIGHTS = 4;

const EVERY_LAYER = 0xffffffff;

const bakedLightsOf = new WeakMap<Scene, Set<Light>>();
const excludedByKiln = new WeakMap<Light, Set<AbstractMesh>>();

function holdsThem({ material }: AbstractMesh): boolean {
  const binding = bindingOf(material);
  return binding !== undefined && holdsBakedLight(binding.surface);
}

function needsThem(mesh: AbstractMesh): boolean {
  const { unlit, disableLighting } = (mesh.material ?? {}) as { unlit?: boolean; disableLighting?: boolean };
  return (
    mesh.subMeshes?.length > 0 && mesh.isVisible && !holdsThem(mesh) && !unlit && !disableLighting && mesh.isEnabled()
  );
}

function turnOff(light: Light): void {
  if (light.excludeWithLayerMask !== EVERY_LAYER) light.excludeWithLayerMask = EVERY_LAYER;
}

/** From now on it is on only while a mesh needs it. */
export function addBakedLight(light: Light): void {
  const scene = light.getScene();
  if (!bakedLightsOf.has(scene)) scene.onBeforeRenderObservable.add(() => chooseBakedLights(scene));
  const lights = (bakedLightsOf.get(scene) ?? new Set<Light>()).add(light);
  bakedLightsOf.set(scene, lights);
  light.onDisposeObservable.addOnce(() => lights.delete(light));
  turnOff(light);
}

function bakedLightsIn(scene: Scene): Light[] {
  const baked = bakedLightsOf.get(scene);
  return baked ? scene.lights.filter((light) => baked.has(light)) : [];
}

/** How many of the scene's lights may be on at once. */
export function countUsableLights(scene: Scene): number {
  return scene.lights.length - Math.max(bakedLightsIn(scene).length - MOST_BAKED_LIGHTS, 0);
}

export function chooseBakedLights(scene: Scene): void {
  const [lights, { meshes }] = [bakedLightsIn(scene), scene];
  if (lights.length === 0) return;
  const needy = meshes.filter(needsThem);
  const chosen = chooseLights(
    needy.length > 0 ? lights.filter((light) => light.isEnabled()) : [],
    needy,
    MOST_BAKED_LIGHTS,
    (mesh) => mesh.getAbsolutePosition().asArray(),
    (light) => ({
      strength: light.intensity * Math.max(...light.diffuse.asArray()),
      position:
        light.getClassName() === 'DirectionalLight' ? undefined : light.computeWorldMatrix().getTranslation().asArray(),
    }),
  );
  for (const light of lights) if (!chosen.has(light)) turnOff(light);
  if (chosen.size === 0) return;
  const baked = new Set(meshes.filter(holdsThem));
  for (const light of chosen) {
    // Through the array's own methods, each of which updates only the mesh that it is given.
    const [own, { excludedMeshes }] = [excludedByKiln.get(light) ?? new Set<AbstractMesh>(), light];
    excludedByKiln.set(light, own);
    for (const mesh of own) {
      if (baked.has(mesh)) continue;
      own.delete(mesh);
      if (excludedMeshes.includes(mesh)) excludedMeshes.splice(excludedMeshes.indexOf(mesh), 1);
    }
    for (const mesh of baked) {
      if (own.has(mesh)) continue;
      own.add(mesh);
      excludedMeshes.push(mesh);
    }
    if (light.excludeWithLayerMask === EVERY_LAYER) light.excludeWithLayerMask = 0;
  }
}
