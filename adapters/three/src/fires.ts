// The objects that show a level's fires: two meshes for all flames, and point lights for fires that are not baked.
import {
  BufferAttribute,
  BufferGeometry,
  CustomBlending,
  DoubleSide,
  Group,
  type Material,
  Mesh,
  type Object3D,
  OneFactor,
  OneMinusSrcAlphaFactor,
  PointLight,
  Raycaster,
  type Vector3,
} from 'three';
import type { FireLight, FireSystem } from '../../shared/effects/fire_system.js';
import { FlameBatches } from '../../shared/effects/flame_batches.js';
import { FLAME_ATTRIBUTE, flameMesh } from '../../shared/effects/flame_mesh.js';
import type { Survey } from './survey.js';

type Batch = Mesh<BufferGeometry, Material>;

export class Fires {
  readonly group = new Group();
  /** Before glass, and after it. They draw the two parts of one index. */
  private readonly batches: [Batch, Batch];
  private readonly index: BufferAttribute;
  private readonly order: FlameBatches;
  private readonly ray = new Raycaster();
  private readonly lights: PointLight[];

  constructor(system: FireSystem, makeMaterial: () => Material) {
    const { positions, corners, indices } = flameMesh(system.states);
    const attributes = {
      position: new BufferAttribute(positions, 3),
      [FLAME_ATTRIBUTE]: new BufferAttribute(corners, 4),
    };
    this.index = new BufferAttribute(indices, 1);
    this.order = new FlameBatches(system.states, indices);
    this.ray.layers.enableAll();
    const batch = (transparent: boolean): Batch => {
      const geometry = Object.assign(new BufferGeometry(), { attributes: { ...attributes }, index: this.index });
      const material = Object.assign(makeMaterial(), {
        transparent,
        side: DoubleSide,
        forceSinglePass: true,
        depthWrite: false,
      });
      Object.assign(material, {
        blending: CustomBlending,
        blendSrc: OneFactor,
        blendDst: OneMinusSrcAlphaFactor,
        fog: false,
      });
      return Object.assign(new Mesh(geometry, material), { name: 'Flames', renderOrder: 1e6, frustumCulled: false });
    };
    this.batches = [batch(false), batch(true)];
    this.fillBatches();
    this.lights = Array.from({ length: system.mostLiveLights }, () =>
      Object.assign(new PointLight(0, 1), { name: 'Firelight' }),
    );
    this.group.add(...this.batches, ...this.lights);
  }

  takeShadows(survey: Survey): void {
    for (const light of this.lights) light.castShadow = survey.shadowsLeft-- > 0;
  }

  /** `eye` is in the world. */
  sort(glass: Object3D[], eye: Vector3): void {
    const { ray } = this;
    ray.ray.origin.copy(eye);
    const hasChanged = this.order.update(({ centre }) => {
      ray.far = ray.ray.direction.fromArray(centre).applyMatrix4(this.group.matrixWorld).sub(eye).length();
      ray.ray.direction.normalize();
      return glass.some((mesh) => ray.intersectObject(mesh, false).length > 0);
    });
    if (hasChanged) this.fillBatches();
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
    for (const { geometry, material } of this.batches) for (const each of [geometry, material]) each.dispose();
    for (const light of this.lights) light.dispose();
  }

  private fillBatches(): void {
    const ends = [0, this.order.split, this.index.count];
    for (const [i, batch] of this.batches.entries()) {
      batch.geometry.setDrawRange(ends[i]!, ends[i + 1]! - ends[i]!);
      batch.visible = batch.geometry.drawRange.count > 0;
    }
    this.index.needsUpdate = true;
  }
}
