// three.js compiles every light into every shader, and fails at a few hundred. A level's baked lights are wanted only
// by meshes that have none of its baked light, so they are taken off their layers unless the scene has such meshes.
import { type DirectionalLight, type Light, type Material, type Object3D, Vector3 } from 'three';
import { holdsBakedLight } from '../../shared/baked_file.js';
import { chooseLights } from '../../shared/light_choice.js';
import { bindingOf, materialsOf } from './binding.js';
import { codeOfLight } from './marks.js';

const MOST_LIGHTS = 16;

const place = new Vector3();
const positionOf = ({ matrixWorld }: Object3D): [number, number, number] =>
  place.setFromMatrixPosition(matrixWorld).toArray();

function takesLights(material: Material): boolean {
  const isUnlit = 'isMeshBasicMaterial' in material || 'isMeshBasicNodeMaterial' in material;
  return !isUnlit && ('lightMap' in material || (material as { lights?: boolean }).lights === true);
}

export class BakedLights {
  /** The baked and mixed lights of this file and its clones that the scene may be drawn with. */
  inScene: Light[] = [];
  /** The layers of those that are off. */
  private readonly layers = new Map<Light, number>();

  constructor(
    readonly all: Light[],
    private readonly file: number,
  ) {
    // A clone of one that was off has no layer.
    for (const light of all) this.layers.set(light, light.layers.mask || 1);
    for (const light of all) light.layers.disableAll();
  }

  choose(scene: Object3D): void {
    const needy: Object3D[] = [];
    const shown = new Set<Light>();
    scene.traverseVisible((object) => {
      if ('isLight' in object && codeOfLight(object, this.file) !== 1) shown.add(object as Light);
      else if (this.all.length > 0 && materialsOf(object).some((each) => this.isNeededBy(each))) needy.push(object);
    });
    this.inScene = [...shown];
    const candidates = needy.length > 0 ? this.all.filter((light) => shown.has(light)) : [];
    const chosen = chooseLights(candidates, needy, MOST_LIGHTS, positionOf, (light) => ({
      strength: light.intensity * Math.max(...light.color),
      position: (light as DirectionalLight).isDirectionalLight ? undefined : positionOf(light),
    }));
    for (const light of this.all) this.turn(light, chosen.has(light));
  }

  private isNeededBy(material: Material): boolean {
    const binding = bindingOf(material);
    return takesLights(material) && !(binding && holdsBakedLight(binding.surface));
  }

  private turn(light: Light, on: boolean): void {
    const saved = this.layers.get(light);
    if (on && saved !== undefined) {
      light.layers.mask ||= saved;
      this.layers.delete(light);
    } else if (!on && (saved === undefined || light.layers.mask !== 0)) {
      this.layers.set(light, light.layers.mask);
      light.layers.disableAll();
    }
  }
}
