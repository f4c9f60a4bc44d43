import { Constants } from '@babylonjs/core/Engines/constants.js';
import { Light } from '@babylonjs/core/Lights/light.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { Texture } from '@babylonjs/core/Materials/Textures/texture.js';
import { Logger } from '@babylonjs/core/Misc/logger.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { ArrayItem, type GLTFLoader } from '@babylonjs/loaders/glTF/2.0/glTFLoader.js';
import type { IGLTFLoaderExtension } from '@babylonjs/loaders/glTF/2.0/glTFLoaderExtension.js';
import type { IMaterial, INode, IScene } from '@babylonjs/loaders/glTF/2.0/glTFLoaderInterfaces.js';
import * as format from '../../shared/format.js';
import { type Engine, type Options, type Page, PageLoader } from '../../shared/pages.js';
import { loadReflections } from '../../shared/reflections.js';
import { blockTexture, supportsBlocks } from './block_texture.js';
import { setRectangles } from './rectangles.js';
import { KilnLightmapPlugin } from './material_plugin.js';
import { Reflections } from './reflections.js';

export interface SceneLighting {
  /** For `scene.imageProcessingConfiguration.exposure`. It suits what people in the level see, and is 1 if the file has none. */
  exposure: number;
  /** Absent if the file has none. */
  reflections?: {
    /** Gives them to a PBRMaterial of your own, wherever its meshes go. The file's own materials already have them. */
    addTo(material: Material): void;
  };
}

const results = new WeakMap<Scene, SceneLighting>();

/** Of the baked file that was last loaded for `scene`. Undefined if there was none. */
export function lightingOf(scene: Scene): SceneLighting | undefined {
  return results.get(scene);
}

// Anisotropic filtering, which is on by default, would read past a chart's edge.
const BILINEAR_ONLY = { anisotropicFilteringLevel: 1 };

// A raw texture's own clone forgets how it is read, and a material's clone clones its textures.
function keepSettingsInClones(texture: Texture): Texture {
  texture.clone = () => {
    const { level, coordinatesIndex, gammaSpace, anisotropicFilteringLevel } = texture;
    const clone = RawTexture.prototype.clone.call(texture);
    return keepSettingsInClones(
      Object.assign(clone, { level, coordinatesIndex, gammaSpace, anisotropicFilteringLevel }),
    );
  };
  return texture;
}

function babylonEngine(loader: GLTFLoader): Engine<BaseTexture> {
  return {
    async bufferView(index) {
      const context = `/bufferViews/${index}`;
      const view = await loader.loadBufferViewAsync(context, ArrayItem.Get(context, loader.gltf.bufferViews, index));
      return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    },
    hdrTexture({ texels, width, height }) {
      const texture = new RawTexture(
        texels,
        width,
        height,
        Constants.TEXTUREFORMAT_RGB,
        loader.babylonScene,
        false,
        false,
        Texture.BILINEAR_SAMPLINGMODE,
        Constants.TEXTURETYPE_UNSIGNED_INT_5_9_9_9_REV,
      );
      return keepSettingsInClones(Object.assign(texture, BILINEAR_ONLY, { gammaSpace: false }));
    },
    supportsBlocks: (format) => supportsBlocks(loader.babylonScene, format),
    blockTexture: (format, blocks) => Object.assign(blockTexture(loader.babylonScene, format, blocks), BILINEAR_ONLY),
    fallbackTexture: async ({ texture: index }) =>
      Object.assign(await loader.loadTextureInfoAsync(`/extensions/${format.MOZ_LIGHTMAP}`, { index }), BILINEAR_ONLY),
    warn: (message) => Logger.Warn(message),
  };
}

export class KilnExtension implements IGLTFLoaderExtension {
  readonly name = format.KILN_LIGHTING;
  enabled = true;
  private readonly textures = new Map<Page<BaseTexture>, Map<number, BaseTexture>>();
  private readonly lightmapped = new Set<Material | null>();

  constructor(
    private readonly loader: GLTFLoader,
    private readonly options: Options,
  ) {}

  dispose(): void {
    this.textures.clear();
  }

  async loadSceneAsync(context: string, scene: IScene): Promise<void> {
    const lighting = format.lightingOf(this.loader.gltf);
    if (format.wasStripped(this.loader.gltf)) Logger.Warn(`Kiln: ${format.STRIPPED}`);
    // The instances of a mesh would all have its rectangle.
    if (this.loader.gltf.nodes?.some((node) => format.nodeLightingOf(node).rectangle))
      this.loader.parent.createInstances = false;
    const engine = babylonEngine(this.loader);
    const pages = new PageLoader(engine, lighting, this.options);
    await this.loader.loadSceneAsync(context, scene);
    for (const node of this.loader.gltf.nodes ?? []) this.notePage(node, await setRectangles(this.loader, node));
    for (const definition of this.loader.gltf.materials ?? []) await this.lightMaterials(definition, pages);
    this.setUpLights();
    if (!lighting) return;
    const reflections = await this.addReflections(engine, lighting);
    results.set(this.loader.babylonScene, { exposure: lighting.exposure ?? 1, reflections });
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

  private async addReflections(
    engine: Engine<BaseTexture>,
    lighting: format.Lighting,
  ): Promise<Reflections | undefined> {
    const loaded = lighting.reflections && (await loadReflections(engine, lighting.reflections));
    if (!loaded) return undefined;
    const { babylonScene, rootBabylonMesh, gltf } = this.loader;
    const reflections = new Reflections(engine, babylonScene, rootBabylonMesh, loaded, lighting.sky);
    for (const definition of gltf.materials ?? []) {
      const use = format.materialLightingOf(definition);
      for (const { babylonMaterial } of Object.values(definition._data ?? {}))
        await reflections.addToLoaded(
          babylonMaterial,
          use?.source ?? definition.index,
          lighting.pages[use?.page ?? -1],
        );
    }
    return reflections;
  }

  private async lightMaterials(definition: IMaterial, pages: PageLoader<BaseTexture>): Promise<void> {
    const use = format.materialLightingOf(definition);
    if (!use) return;
    for (const { babylonMaterial: material } of Object.values(definition._data ?? {})) {
      if (!(material instanceof PBRMaterial)) {
        Logger.Warn(`Kiln: material '${material.name}' gets no baked light, since it is not a PBRMaterial`);
        continue;
      }
      material.lightmapTexture = this.textureFor(await pages.load(use), use.texCoord);
      new KilnLightmapPlugin(material);
      this.lightmapped.add(material);
    }
  }

  // The UV set belongs to the texture, so a page that is read through two sets needs two.
  private textureFor(page: Page<BaseTexture>, texCoord: number): BaseTexture {
    const bySet = this.textures.get(page) ?? new Map<number, BaseTexture>();
    const texture = bySet.get(texCoord) ?? (bySet.size > 0 ? page.texture.clone() : null) ?? page.texture;
    texture.coordinatesIndex = texCoord;
    texture.level = page.lux / Math.PI;
    this.textures.set(page, bySet.set(texCoord, texture));
    return texture;
  }

  private setUpLights(): void {
    const nodes = this.loader.gltf.nodes ?? [];
    const meshes = nodes
      .flatMap((node) => node._primitiveBabylonMeshes ?? [])
      .filter((mesh) => this.lightmapped.has(mesh.material));
    for (const node of nodes) {
      for (const child of lightsOn(node)) {
        if (format.nodeLightingOf(node).lightMode === 'baked') child.excludedMeshes = [...meshes];
        if (isInHiddenNode(node)) enableWhileShown(child);
      }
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
