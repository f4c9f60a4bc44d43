// What the levels in a scene need to know of all else in it. It is gathered once a frame, however many they are.
//
// three.js compiles every light into every shader, and fails at a few hundred. Baked lights are wanted only by meshes
// that hold no baked light, so they are taken off their layers unless the scene has such meshes.
import { type Light, type Material, type Object3D, Vector3 } from 'three';
import { holdsBakedLight } from '../../shared/baked_file.js';
import type { Triple } from '../../shared/format.js';
import { chooseLights } from '../../shared/light_choice.js';
import { bindingOf, materialsOf } from './binding.js';
import { markOf } from './marks.js';

const MOST_BAKED_LIGHTS = 16;
// Each takes one of a shader's 16 textures, where the renderer has shadows turned on.
const FIRES_WITH_SHADOWS = 2;

export interface Survey {
  /** The baked lights that are on, and the mixed ones. */
  lights: Light[];
  /** The meshes that can be seen through. */
  glass: Object3D[];
  /** How many more fires may cast shadows. */
  shadowsLeft: number;
}

const surveys = new WeakMap<Object3D, Survey & { askers: WeakSet<object> }>();
/** The layers of the lights that are off. */
const savedLayers = new WeakMap<Light, number>();
const place = new Vector3();

const positionOf = ({ matrixWorld }: Object3D): Triple => place.setFromMatrixPosition(matrixWorld).toArray();

function needsLights(material: Material): boolean {
  const binding = bindingOf(material);
  if (binding && holdsBakedLight(binding.surface)) return false;
  const isUnlit = 'isMeshBasicMaterial' in material || 'isMeshBasicNodeMaterial' in material;
  return !isUnlit && ('lightMap' in material || (material as { lights?: boolean }).lights === true);
}

function isSeeThrough(material: Material): boolean {
  return material.transparent || (material as { transmission?: number }).transmission! > 0;
}

export function turnOff(light: Light): void {
  // A clone of one that was off has no layer.
  savedLayers.set(light, light.layers.mask || (savedLayers.get(light) ?? 1));
  light.layers.disableAll();
}

function turnOn(light: Light): void {
  light.layers.mask ||= savedLayers.get(light) ?? 0;
  savedLayers.delete(light);
}

function gather(scene: Object3D): Survey {
  const [baked, mixed, needy, glass]: [Light[], Light[], Object3D[], Object3D[]] = [[], [], [], []];
  scene.traverseVisible((object) => {
    const [mark, materials] = [markOf(object)?.light, materialsOf(object)];
    if (mark?.lightMode === 'baked') baked.push(object as Light);
    else if (mark?.shadowMaskChannel !== undefined) mixed.push(object as Light);
    if (materials.some(needsLights)) needy.push(object);
    if (materials.some(isSeeThrough) && !('isLineSegments2' in object)) glass.push(object);
  });
  const chosen = chooseLights(needy.length > 0 ? baked : [], needy, MOST_BAKED_LIGHTS, positionOf, (light) => ({
    strength: light.intensity * Math.max(...light.color),
    position: 'isDirectionalLight' in light ? undefined : positionOf(light),
  }));
  for (const light of baked) (chosen.has(light) ? turnOn : turnOff)(light);
  return { lights: [...chosen, ...mixed], glass, shadowsLeft: FIRES_WITH_SHADOWS };
}

/** A new frame has begun when one who has asked before asks again. One that `isNew` cannot have been seen yet. */
export function surveyOf(scene: Object3D, asker: object, isNew: boolean): Survey {
  const last = surveys.get(scene);
  const survey = last && !isNew && !last.askers.has(asker) ? last : { ...gather(scene), askers: new WeakSet() };
  surveys.set(scene, survey);
  survey.askers.add(asker);
  return survey;
}
