import { Light } from '@babylonjs/core/Lights/light.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import { Logger } from '@babylonjs/core/Misc/logger.js';
import { ArrayItem, type GLTFLoader } from '@babylonjs/loaders/glTF/2.0/glTFLoader.js';
import type { IGLTFLoaderExtension } from '@babylonjs/loaders/glTF/2.0/glTFLoaderExtension.js';
import type { IMaterial, INode, IScene } from '@babylonjs/loaders/glTF/2.0/glTFLoaderInterfaces.js';
import { BakedFile, type Page } from '../../shared/baked_file.js';
import { tagOf } from '../../shared/effects/tags.js';
import type { Loader } from '../../shared/engine.js';
import * as format from '../../shared/format.js';
import { paced } from '../../shared/pacing.js';
import type { Options } from '../../shared/pages.js';
import { addBakedLight, chooseBakedLights, countUsableLights } from './baked_lights.js';
import { bind } from './material_plugin.js';
import { PlacedLevel } from './placed_level.js';
import { setRectangles } from './rectangles.js';
import { publish } from './scene_lighting.js';
import { BILINEAR_ONLY, texturesOf } from './textures.js';

type Lit = Material & { maxSimultaneousLights?: number };

function babylonLoader(loader: GLTFLoader): Loader<BaseTexture> {
  return {
    async bufferView(index) {
      const context = `/bufferViews/${index}`;
      const view = await loader.loadBufferViewAsync(context, ArrayItem.Get(context, loader.gltf.bufferViews, index));
      return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    },
    textures: texturesOf(loader.babylonScene),
    fallbackTexture: async ({ texture: index }) =>
      Object.assign(await loader.loadTextureInfoAsync(`/extensions/${format.MOZ_LIGHTMAP}`, { index }), BILINEAR_ONLY),
    warn: (message) => Logger.Warn(message),
  };
}

function materialsOf(definition: IMaterial): Material[] {
  return Object.values(definition._data ?? {}).map(({ babylonMaterial }) => babylonMaterial);
}

// Apart, so that the level does not keep the loader's buffers alive.
function finderOf(nodes: INode[]): (index: number) => INode['_babylonTransformNode'] {
  const loaded = nodes.map((node) => node._babylonTransformNode);
  return (index) => loaded[index];
}

export class KilnExtension implements IGLTFLoaderExtension {
  readonly name = format.KILN_LIGHTING;
  enabled = true;
  private readonly lightmaps = new Map<Page<BaseTexture>, Map<number, BaseTexture>>();
  private readonly lightLimits = new Map<Lit, number>();

  constructor(
    private readonly loader: GLTFLoader,
    private readonly options: Options,
  ) {}

  dispose(): void {
    this.lightmaps.clear();
    this.lightLimits.clear();
  }

  async loadSceneAsync(context: string, scene: IScene): Promise<void> {
    const { loader } = this;
    const { gltf, babylonScene } = loader;
    if (format.wasStripped(gltf)) Logger.Warn(`Kiln: ${format.STRIPPED}`);
    // The instances of a mesh would all have its rectangle.
    if (gltf.nodes?.some((node) => format.nodeLightingOf(node).rectangle)) loader.parent.createInstances = false;
    await loader.loadSceneAsync(context, scene);
    if (format.isBaked(gltf)) await this.loadLight();
    for (const material of babylonScene.materials as Lit[])
      this.lightLimits.set(material, material.maxSimultaneousLights ?? 0);
  }

  // After any file, the loader makes room in every material for all the scene's lights. Few of the baked ones need any.
  onReady(): void {
    const scene = this.loader.babylonScene;
    const needed = countUsableLights(scene);
    for (const [material, before] of needed < scene.lights.length ? this.lightLimits : []) {
      if (material.maxSimultaneousLights) material.maxSimultaneousLights = Math.max(before, needed);
    }
    chooseBakedLights(scene);
  }

  private async loadLight(): Promise<void> {
    const { loader } = this;
    const { gltf, babylonScene, rootBabylonMesh } = loader;
    const { nodes = [], materials = [] } = gltf;
    for (const node of nodes) this.notePage(node, await setRectangles(loader, node));
    const uses = materials.flatMap((definition) => (definition._data && format.materialLightingOf(definition)) ?? []);
    const file = await BakedFile.load(gltf, babylonLoader(loader), uses, this.options);
    const placed = new PlacedLevel(file, babylonScene, rootBabylonMesh, finderOf(nodes));
    if (loader._assetContainer) placed.fires?.moveTo(loader._assetContainer);
    await paced(materials.length, 1, (index) => this.lightMaterials(materials[index]!, placed));
    await paced(nodes.length, 1, (index) => this.setUpNode(nodes[index]!, placed));
    publish(placed);
  }

  // In version 1, only the nodes of a shared mesh name its page.
  private notePage(node: INode, page: number | undefined): void {
    const { meshes, materials } = this.loader.gltf;
    for (const { material } of page === undefined ? [] : (meshes?.[node.mesh ?? -1]?.primitives ?? [])) {
      const own = materials?.[material ?? -1]?.extensions?.[format.KILN_LIGHTING] as
        format.MaterialLighting | undefined;
      if (own && (own.page ??= page) !== page)
        throw new Error('an older Kiln spread this shared mesh over several pages: bake the file again');
    }
  }

  private lightMaterials(definition: IMaterial, placed: PlacedLevel): void {
    const { file } = placed.level;
    const use = format.materialLightingOf(definition);
    const page = use && file.pages.get(format.pageKey(use));
    const surface = file.surfaceOf(definition.index, definition, page);
    for (const material of materialsOf(definition)) {
      if (material instanceof PBRMaterial) {
        if (page) material.lightmapTexture = this.lightmapOf(page, use.texCoord, placed);
        placed.followGroup(material.emissiveColor, tagOf(this.loader.gltf, definition, 'kiln_group'), material);
      }
      if (surface) bind(material, { surface, placed });
    }
  }

  // The UV set belongs to the texture, so a page that is read through two sets needs two.
  private lightmapOf(page: Page<BaseTexture>, texCoord: number, placed: PlacedLevel): BaseTexture {
    const bySet = this.lightmaps.get(page) ?? new Map<number, BaseTexture>();
    const texture = bySet.get(texCoord) ?? (bySet.size > 0 ? page.texture.clone() : null) ?? page.texture;
    texture.coordinatesIndex = texCoord;
    texture.level = page.lux / Math.PI;
    this.lightmaps.set(page, bySet.set(texCoord, texture));
    if (texture !== page.texture) placed.textures.add(texture);
    return texture;
  }

  private setUpNode(node: INode, placed: PlacedLevel): void {
    const { lightMode, lightGroup, shadowMaskChannel } = format.nodeLightingOf(node);
    const meshes = node._primitiveBabylonMeshes ?? [];
    for (const [primitive, mesh] of meshes.entries()) placed.pieces.set(mesh, [node.index, primitive, meshes.length]);
    for (const light of lightsOn(node)) {
      placed.followGroup(light.diffuse, lightGroup);
      if (shadowMaskChannel !== undefined) placed.channels.set(light, shadowMaskChannel);
      if (isInHiddenNode(node)) enableWhileShown(light);
      if (lightMode === 'baked') addBakedLight(light);
    }
  }
}

// The loader turns an area light round with a node of its own.
function lightsOn(node: INode): Light[] {
  return (node._babylonTransformNode?.getChildren() ?? [])
    .flatMap((child) =>
      node.extensions?.EXT_lights_area && child.name.endsWith('_orientation') ? child.getChildren() : [child],
    )
    .filter((child) => child instanceof Light);
}

function isInHiddenNode(node: INode | undefined): boolean {
  return node !== undefined && (format.isHidden(node) || isInHiddenNode(node.parent));
}

// The loader hides only meshes, and a hidden light would pass for a live one. An animation may show its node later.
function enableWhileShown(light: Light): void {
  let shown = false;
  light.setEnabled(shown);
  const follower = light.getScene().onBeforeRenderObservable.add(() => {
    if (light.parent && light.parent.isVisible !== shown) light.setEnabled((shown = !shown));
  });
  light.onDisposeObservable.addOnce(() => follower.remove());
}
