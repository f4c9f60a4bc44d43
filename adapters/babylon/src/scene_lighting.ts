// What users see of a level's light.
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { Node } from '@babylonjs/core/node.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Effects } from '../../shared/effects/fire_system.js';
import type { LightGroup } from '../../shared/groups.js';
import { bind, bindingOf } from './material_plugin.js';
import type { PlacedLevel } from './placed_level.js';

export interface SceneLighting {
  /** For `scene.imageProcessingConfiguration.exposure`. It suits what people in the level see, and is 1 if the file has none. */
  exposure: number;
  /** By name. Empty if the file has none, or with `hdr: false`. */
  groups: Map<string, LightGroup>;
  effects: Effects;
  /** Absent if the file has none. */
  probes?: {
    /** Lights a PBRMaterial of your own by them and the reflections, wherever its meshes go. The file's own already are. */
    addTo(material: Material): void;
  };
  /** Absent if the file has none. */
  reflections?: {
    /** Gives them to a PBRMaterial of your own. If the file has light probes, this is `probes.addTo`. */
    addTo(material: Material): void;
  };
}

const results = new WeakMap<Scene | Node, SceneLighting>();

/** Of the baked file with that root node, or the last that was loaded for that scene. Undefined if there is none. */
export function lightingOf(owner: Scene | Node): SceneLighting | undefined {
  return results.get(owner);
}

export function publish(placed: PlacedLevel): void {
  const { scene, root, level } = placed;
  const { lighting, probes, reflections, moving: surface } = level.file;
  const addTo = (material: Material): void => {
    if (!surface || bindingOf(material)?.surface.features.kilnHasPage || bindingOf(material)?.placed === placed) return;
    bind(material, { surface, placed });
  };
  const described: SceneLighting = {
    exposure: lighting?.exposure ?? 1,
    groups: level.groups.byName(),
    effects: level.fires,
    probes: probes && { addTo },
    reflections: reflections && { addTo },
  };
  results.set(scene, described).set(root ?? scene, described);
  root?.onDisposeObservable.addOnce(() => results.get(scene) === described && results.delete(scene));
}
