import type { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import { FLAME_ATTRIBUTE } from '../../shared/effects/flame_mesh.js';
import type { Features } from '../../shared/linker.js';
import { type Dialect, type Injected, LinkedPlugin } from './linked_plugin.js';
import type { PlacedLevel } from './placed_level.js';

const PLUGIN_NAME = 'KilnFlamePlugin';
const VARYINGS = ['place', 'glow', 'shape', 'moment'];

// On a PBRMaterial, so that flames go through the same image processing as the rest.
export class KilnFlamePlugin extends LinkedPlugin {
  constructor(
    material: PBRMaterial,
    private readonly placed: PlacedLevel,
  ) {
    super(material, PLUGIN_NAME, { KILN_FLAMES: true });
    this.doNotSerialize = true;
  }

  override getClassName(): string {
    return PLUGIN_NAME;
  }

  override getAttributes(attributes: string[]): void {
    attributes.push(FLAME_ATTRIBUTE);
  }

  protected override features(): Features {
    return {};
  }

  protected override inject(stage: 'vertex' | 'fragment', dialect: Dialect): Injected {
    const { local, declare, attributes, outputs, inputs } = dialect;
    const varyings = VARYINGS.map((name) => declare('varying', `vKiln_${name}`, 4)).join('');
    if (stage === 'vertex') {
      return {
        CUSTOM_VERTEX_DEFINITIONS: varyings + declare('attribute', FLAME_ATTRIBUTE, 4),
        CUSTOM_VERTEX_UPDATE_POSITION: [
          `${local('KilnPlacedFlame')} kilnPlaced = kilnPlaceFlame(${attributes}${FLAME_ATTRIBUTE});`,
          'positionUpdated = kilnPlaced.position;',
          ...VARYINGS.map((name) => `${outputs}vKiln_${name} = kilnPlaced.${name};`),
        ].join('\n'),
      };
    }
    const given = VARYINGS.map((name) => `${inputs}vKiln_${name}`).join(', ');
    return {
      CUSTOM_FRAGMENT_DEFINITIONS: varyings,
      // The colour is premultiplied already.
      CUSTOM_FRAGMENT_BEFORE_FOG: `${local('vec4')} kilnShown = kilnFlameNits(${given});\nfinalColor = vec4(kilnShown.rgb, 1.0);`,
      CUSTOM_FRAGMENT_BEFORE_FRAGCOLOR: `
finalColor.a = kilnShown.a;
#ifndef IMAGEPROCESSINGPOSTPROCESS
  finalColor = kilnScreened(finalColor);
#endif`,
    };
  }

  protected override prepare(mesh: AbstractMesh): ReturnType<LinkedPlugin['prepare']> {
    const scene = mesh.getScene();
    const [viewFromBake, projection] = [
      mesh.getWorldMatrix().multiply(scene.getViewMatrix()),
      scene.getProjectionMatrix(),
    ];
    const bakeFromView = Array.from(Matrix.Invert(viewFromBake).m);
    const backwards = bakeFromView.slice(8, 12).map((value) => (scene.useRightHandedSystem ? value : -value));
    const level = this.placed.prepare(mesh);
    const eye = projection.m[15] === 1 ? backwards : bakeFromView.slice(12);
    level.setFlameView(eye, viewFromBake.multiply(projection).m, scene.getEngine().getRenderHeight());
    return { level };
  }
}
