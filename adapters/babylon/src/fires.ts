// The objects that show a level's fires: two meshes for all flames, and point lights for fires that are not baked.
import type { AssetContainer } from '@babylonjs/core/assetContainer.js';
import { Ray } from '@babylonjs/core/Culling/ray.core.js';
import { Constants } from '@babylonjs/core/Engines/constants.js';
import { PointLight } from '@babylonjs/core/Lights/pointLight.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import type { RenderTargetTexture } from '@babylonjs/core/Materials/Textures/renderTargetTexture.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { FireLight } from '../../shared/effects/fire_system.js';
import { FlameBatches } from '../../shared/effects/flame_batches.js';
import { FLAME_ATTRIBUTE, flameMesh } from '../../shared/effects/flame_mesh.js';
import { KilnFlamePlugin } from './flame_plugin.js';
import type { PlacedLevel } from './placed_level.js';

function isSeeThrough(mesh: AbstractMesh): boolean {
  const material = mesh.material as PBRMaterial | null;
  if (!material || !mesh.isVisible || mesh.isVerticesDataPresent(FLAME_ATTRIBUTE)) return false;
  return (material.subSurface?.isRefractionEnabled || material.needAlphaBlendingForMesh(mesh)) && mesh.isEnabled();
}

// The loader's glass shows a picture of all other meshes, even those in front of it.
function keepOutOfGlass(mesh: Mesh): void {
  const [scene, engine] = [mesh.getScene(), mesh.getEngine()];
  let wasWriting = true;
  mesh.onBeforeDrawObservable.add(() => {
    const behindGlass = scene.getTextureByName('opaqueSceneTexture') as RenderTargetTexture | null;
    wasWriting = engine.getColorWrite();
    if (behindGlass?.renderPassId === engine.currentRenderPassId) engine.setColorWrite(false);
  });
  mesh.onAfterRenderObservable.add(() => engine.setColorWrite(wasWriting));
}

export class Fires {
  /** Before glass, and after it. */
  private readonly batches: [Mesh, Mesh];
  private readonly order: FlameBatches;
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
    const batch = (alphaIndex: number): Mesh => {
      const mesh = new Mesh('Flames', scene, root).setVerticesData('position', positions);
      mesh.setVerticesData(FLAME_ATTRIBUTE, corners, false, 4).setIndices(indices.slice(), null);
      return Object.assign(mesh as Mesh, { material, alphaIndex, alwaysSelectAsActiveMesh: true, isPickable: false });
    };
    this.batches = [batch(-Infinity), batch(Infinity)];
    keepOutOfGlass(this.batches[1]);
    this.order = new FlameBatches(level.fires.states, indices);
    this.fillBatches();
    this.lights = Array.from({ length: level.fires.mostLiveLights }, () =>
      Object.assign(new PointLight('Firelight', Vector3.Zero(), scene), {
        parent: root,
        falloffType: PointLight.FALLOFF_GLTF,
      }),
    );
  }

  /** Takes its objects out of the scene, to come and go with the rest of the container's. */
  moveTo(container: AssetContainer): void {
    const { scene } = container;
    const material = this.batches[0].material!;
    for (const mesh of this.batches) scene.removeMesh(mesh);
    for (const light of this.lights) scene.removeLight(light);
    scene.removeMaterial(material);
    container.meshes.push(...this.batches);
    container.lights.push(...this.lights);
    container.materials.push(material);
  }

  /** `eye` is in the world. */
  sort(eye: Vector3): void {
    const [mesh] = this.batches;
    const glass = mesh.getScene().meshes.filter(isSeeThrough);
    const hasChanged = this.order.update(({ centre }) => {
      const ray = Ray.CreateNewFromTo(eye, Vector3.TransformCoordinates(new Vector3(...centre), mesh.getWorldMatrix()));
      return glass.some((each) => ray.intersectsMesh(each, true).hit);
    });
    if (hasChanged) this.fillBatches();
  }

  /** The rest stay in the scene at no intensity, since a change in their number would compile every shader again. */
  shine(wanted: FireLight[]): void {
    for (const [i, light] of this.lights.entries()) {
      light.diffuse.fromArray(wanted[i]?.intensity ?? [0, 0, 0]);
      light.position.fromArray(wanted[i]?.position ?? [0, 0, 0]);
    }
  }

  dispose(): void {
    for (const each of [this.batches[0].material, ...this.batches, ...this.lights]) each?.dispose();
  }

  private fillBatches(): void {
    const { indices, split } = this.order;
    for (const [i, own] of [indices.slice(0, split), indices.slice(split)].entries()) {
      // It is not hidden when empty, since a clone of it shares its geometry and nothing else.
      this.batches[i]!.setIndices(own.length > 0 ? own : new Uint32Array(3));
    }
  }
}
