// The objects that show a level's fires: one mesh for all flames, and point lights for fires that are not baked.
import {
  BufferAttribute,
  BufferGeometry,
  CustomBlending,
  DoubleSide,
  Group,
  type Material,
  Mesh,
  OneFactor,
  OneMinusSrcAlphaFactor,
  PointLight,
} from 'three';
import type { FireLight, FireSystem } from '../../shared/effects/fire_system.js';
import { FLAME_ATTRIBUTE, flameMesh } from '../../shared/effects/flame_mesh.js';

// Each takes one of a shader's 16 textures, where the renderer has shadows turned on.
const LIGHTS_WITH_SHADOWS = 2;

export class Fires {
  readonly group = new Group();
  private readonly flames: Mesh<BufferGeometry, Material>;
  private readonly lights: PointLight[];

  constructor(system: FireSystem, material: Material) {
    const { positions, corners, indices } = flameMesh(system.states);
    const geometry = new BufferGeometry()
      .setAttribute('position', new BufferAttribute(positions, 3))
      .setAttribute(FLAME_ATTRIBUTE, new BufferAttribute(corners, 4))
      .setIndex(new BufferAttribute(indices, 1));
    // Last among what is opaque, so that they show through glass.
    this.flames = Object.assign(new Mesh(geometry, material), {
      name: 'Flames',
      renderOrder: 1e6,
      frustumCulled: false,
    });
    Object.assign(material, { side: DoubleSide, depthWrite: false, fog: false });
    Object.assign(material, { blending: CustomBlending, blendSrc: OneFactor, blendDst: OneMinusSrcAlphaFactor });
    this.lights = Array.from({ length: system.mostLiveLights }, (_, i) =>
      Object.assign(new PointLight(0, 1), { name: 'Firelight', castShadow: i < LIGHTS_WITH_SHADOWS }),
    );
    this.group.add(this.flames, ...this.lights);
  }

  /** The rest stay in the scene at no intensity, since a change in their number would compile every shader again. */
  shine(wanted: FireLight[]): void {
    for (const [i, light] of this.lights.entries()) {
      light.color.fromArray(wanted[i]?.intensity ?? [0, 0, 0]);
      light.position.fromArray(wanted[i]?.position ?? [0, 0, 0]);
      light.updateMatrixWorld();
    }
  }

  dispose(): void {
    for (const each of [this.flames.geometry, this.flames.material, ...this.lights]) each.dispose();
  }
}
