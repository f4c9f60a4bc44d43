import type { Material } from '@babylonjs/core/Materials/material.js';
import type { MaterialDefines } from '@babylonjs/core/Materials/materialDefines.js';
import type { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import type { RenderTargetTexture } from '@babylonjs/core/Materials/Textures/renderTargetTexture.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import { Logger } from '@babylonjs/core/Misc/logger.js';
import type { SmartArray } from '@babylonjs/core/Misc/smartArray.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { featuresFor, type Surface } from '../../shared/baked_file.js';
import { type Features, keyOf } from '../../shared/linker.js';
import { type Dialect, type Injected, LinkedPlugin } from './linked_plugin.js';
import type { PlacedLevel } from './placed_level.js';
import { RECTANGLE_ATTRIBUTE } from './rectangles.js';
import { fragmentCode, vertexCode } from './surface_code.js';

export const PLUGIN_NAME = 'KilnSurfacePlugin';

export interface Binding {
  surface: Surface<BaseTexture>;
  placed: PlacedLevel;
}

/** Gives a PBRMaterial its baked light and its glitter. */
export class KilnSurfacePlugin extends LinkedPlugin {
  declare private given?: Binding;

  constructor(material: Material) {
    super(material, PLUGIN_NAME, { KILN_FEATURES: -1, KILN_RECTANGLE: false });
  }

  /** Undefined too if the lightmap has been taken away, or the level disposed. */
  get binding(): Binding | undefined {
    const { given } = this;
    const lacksPage = given?.surface.features.kilnHasPage && !(this._material as PBRMaterial).lightmapTexture;
    return lacksPage || given?.placed.isDisposed ? undefined : given;
  }

  setBinding(binding: Binding | undefined): void {
    this.given = binding;
    this.markAllDefinesAsDirty();
  }

  override getClassName(): string {
    return PLUGIN_NAME;
  }

  override copyTo(plugin: MaterialPluginBase): void {
    (plugin as KilnSurfacePlugin).setBinding(this.given);
  }

  override prepareDefines(defines: MaterialDefines, _scene: Scene, mesh: AbstractMesh): void {
    const { surface } = this.binding ?? {};
    defines.KILN_FEATURES = surface ? 2 * keyOf(this.features()) + (surface.glitter ? 1 : 0) : -1;
    defines.KILN_RECTANGLE = mesh.isVerticesDataPresent(RECTANGLE_ATTRIBUTE);
    this.forgetCode();
  }

  override getAttributes(attributes: string[], _scene: Scene, mesh: AbstractMesh): void {
    if (mesh.isVerticesDataPresent(RECTANGLE_ATTRIBUTE)) attributes.push(RECTANGLE_ATTRIBUTE);
  }

  override hasRenderTargetTextures(): boolean {
    return this.binding?.surface.features.kilnIsMirror === true;
  }

  override fillRenderTargetTextures(targets: SmartArray<RenderTargetTexture>): void {
    const mirror = this.hasRenderTargetTextures() ? this.binding?.placed.mirror : undefined;
    if (mirror?.isInView) targets.push(mirror.texture);
  }

  protected override features(): Features {
    const { roughness, metallic, metallicTexture, microSurfaceTexture, clearCoat } = this._material as PBRMaterial;
    const { surface } = this.binding ?? {};
    const hasMore = clearCoat.isEnabled || Boolean(metallicTexture ?? microSurfaceTexture);
    const finish = { roughness: roughness ?? 0, metalness: metallic ?? 1, hasMore };
    return surface ? { ...featuresFor(surface, finish), kilnHasCoat: clearCoat.isEnabled } : {};
  }

  protected override inject(stage: 'vertex' | 'fragment', dialect: Dialect): Injected {
    return (stage === 'vertex' ? vertexCode : fragmentCode)(this.binding?.surface, dialect);
  }

  protected override prepare(mesh: AbstractMesh): ReturnType<LinkedPlugin['prepare']> {
    const { placed, surface } = this.binding ?? {};
    return placed && { level: placed.prepare(mesh, surface), surface };
  }
}

function pluginOf(material: Material | null): KilnSurfacePlugin | undefined {
  return material?.pluginManager?.getPlugin<KilnSurfacePlugin>(PLUGIN_NAME) ?? undefined;
}

export function bindingOf(material: Material | null): Binding | undefined {
  return pluginOf(material)?.binding;
}

export function bind(material: Material, binding: Binding): void {
  if (material instanceof PBRMaterial) (pluginOf(material) ?? new KilnSurfacePlugin(material)).setBinding(binding);
  else Logger.Warn(`Kiln: material '${material.name}' gets no baked light, since it is not a PBRMaterial`);
}
