// Babylon.js can give a mesh only a few lights. A level's baked lights are wanted only by meshes that have none of its
// baked light, so they are kept off every layer unless the scene has such meshes.
import type { Light } from '@babylonjs/core/Lights/light.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import { holdsBakedLight } from '../../shared/baked_file.js';
import { chooseLights } from '../../shared/light_choice.js';
import { bindingOf } from './material_plugin.js';

export const MOST_BAKED_LIGHTS = 4;

const EVERY_LAYER = 0xffffffff;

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

export function turnOff(light: Light): void {
  if (light.excludeWithLayerMask !== EVERY_LAYER) light.excludeWithLayerMask = EVERY_LAYER;
}

export function chooseBakedLights(lights: Light[], meshes: AbstractMesh[]): void {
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
  const baked = meshes.filter(holdsThem);
  for (const light of chosen) {
    const excluded = new Set(light.excludedMeshes);
    if (baked.some((mesh) => !excluded.has(mesh))) light.excludedMeshes = [...new Set([...excluded, ...baked])];
    if (light.excludeWithLayerMask === EVERY_LAYER) light.excludeWithLayerMask = 0;
  }
}
