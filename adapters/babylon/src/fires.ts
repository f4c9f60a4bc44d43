// The objects that show a level's fires: one mesh for all flames, and point lights for fires that are not baked.
import { Constants } from '@babylonjs/core/Engines/constants.js';
import { PointLight } from '@babylonjs/core/Lights/pointLight.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { FireLight } from '../../shared/effects/fire_system.js';
import { FLAME_ATTRIBUTE, flameMesh } from '../../shared/effects/flame_mesh.js';
import type { Features } from '../../shared/linker.js';
import { type Dialect, type Injected, LinkedPlugin } from './linked_plugin.js';
import type { PlacedLevel } from './placed_level.js';

const PLUGIN_NAME = 'KilnFlamePlugin';
const VARYINGS = ['place', 'glow', 'shape', 'moment'];

// On a PBRMaterial, so that flames go through the same image processing as the rest.
class KilnFlamePlugin extends LinkedPlugin {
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
      CUSTOM_FRAGMENT_BEFORE_FRAGCOLOR: 'finalColor.a = kilnShown.a;',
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

export class Fires {
  private readonly flames: Mesh;
  private readonly lights: PointLight[];

  constructor(placed: PlacedLevel) {
    const { root, scene, level } = placed;
    const { positions, corners, indices } = flameMesh(level.fires.states);
    const material = Object.assign(new PBRMaterial('Flames', scene), {
      unlit: true,
      disableLighting: true,
      backFaceCulling: false,
      fogEnabled: false,
      transparencyMode: PBRMaterial.PBRMATERIAL_ALPHABLEND,
      alphaMode: Constants.ALPHA_PREMULTIPLIED_PORTERDUFF,
    });
    new KilnFlamePlugin(material, placed);
    // First among what is blended, so that they show through glass.
    const settings = { material, alphaIndex: -1e6, alwaysSelectAsActiveMesh: true, isPickable: false };
    this.flames = Object.assign(new Mesh('Flames', scene, root), settings);
    this.flames.setVerticesData('position', positions);
    this.flames.setVerticesData(FLAME_ATTRIBUTE, corners, false, 4);
    this.flames.setIndices(indices);
    this.lights = Array.from({ length: level.fires.mostLiveLights }, () =>
      Object.assign(new PointLight('Firelight', Vector3.Zero(), scene), {
        parent: root,
        falloffType: PointLight.FALLOFF_GLTF,
      }),
    );
  }

  /** The rest stay in the scene at no intensity, since a change in their number would compile every shader again. */
  shine(wanted: FireLight[]): void {
    for (const [i, light] of this.lights.entries()) {
      light.diffuse.fromArray(wanted[i]?.intensity ?? [0, 0, 0]);
      light.position.fromArray(wanted[i]?.position ?? [0, 0, 0]);
    }
  }

  dispose(): void {
    for (const each of [this.flames.material, this.flames, ...this.lights]) each?.dispose();
  }
}
