import { Color, DirectionalLight, Light, type Material, Mesh, type Object3D, SpotLight, Texture } from 'three';
import type { GLTF, GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import * as format from '../../shared/format.js';
import { type Engine, type Options, type Page, PageLoader } from '../../shared/pages.js';
import { loadReflections } from '../../shared/reflections.js';
import { type BoundPage, definitionOf, FileMaterials, type Sources } from './file_materials.js';
import { type GroupLayers, Groups, type LightGroup, loadGroupLayers } from './groups.js';
import { LightMask } from './light_mask.js';
import { type Binding, bindProbes } from './material.js';
import { Mirrors } from './mirrors.js';
import { loadProbes, type Probes } from './probes.js';
import { Reflections } from './reflections.js';
import { loadSky, type Sky } from './sky.js';
import { addMetallicRoughness, SPECULAR_GLOSSINESS } from './specular_glossiness.js';
import { type ExtraMaps, loadExtraMaps, threeEngine } from './textures.js';

export interface SceneLighting {
  /** Each page's texels times its `lux` are irradiance. */
  pages: (Page<Texture> & ExtraMaps & { groupLayers?: Texture })[];
  /** By name. Empty if the file has none, or with `hdr: false`. */
  groups: Map<string, LightGroup>;
  /** They light only what has neither a lightmap nor probes. If nothing needs them, hide them: shaders get much shorter. */
  bakedLights: Light[];
  /** Absent if the file has none. */
  probes?: {
    /** Lights the materials under `object` by the probes, wherever it goes. The file's own meshes already are. */
    light(object: Object3D): void;
    /** Frees their textures on the GPU. */
    dispose(): void;
  };
  /** Absent if the file has none. */
  reflections?: {
    probes: format.StoredReflectionProbe[];
    /** Gives them to the materials under `object`. If the file has light probes, this is `probes.light`. */
    light(object: Object3D): void;
    /** Frees their textures on the GPU. */
    dispose(): void;
  };
  /** For `renderer.toneMappingExposure`. It suits what people in the level see, and is 1 if the file has none. */
  exposure: number;
  /** What the scene was baked under, in cd/m². `radiance` multiplies the picture, if there is one. */
  sky: Sky;
}

interface Document extends format.Extensible {
  asset?: { extras?: unknown };
  extensionsUsed?: string[];
  nodes?: format.Extensible[];
  materials?: format.Extensible[];
}

/** The objects that one glTF node became, without those of its children. */
interface LoadedNode extends format.NodeLighting {
  objects: Object3D[];
  hidden: boolean;
}

const results = new WeakMap<GLTF, SceneLighting>();

/** Undefined if the file is not baked. */
export function lightingOf(gltf: GLTF): SceneLighting | undefined {
  return results.get(gltf);
}

export class KilnPlugin implements GLTFLoaderPlugin {
  readonly name = format.KILN_LIGHTING;
  private readonly document: Document;
  private readonly loadedEarly: number[] = [];
  private materials?: FileMaterials;
  private groups?: Groups;
  private groupLayers: GroupLayers[] = [];

  constructor(
    private readonly parser: GLTFParser,
    private readonly options: Options,
  ) {
    this.document = parser.json as Document;
  }

  async beforeRoot(): Promise<void> {
    if (format.wasStripped(this.document)) console.warn(`Kiln: ${format.STRIPPED}`);
    if (!this.isBaked()) return;
    if (!(SPECULAR_GLOSSINESS in this.parser.plugins)) this.document.materials?.forEach(addMetallicRoughness);
    // --compress brings meshopt data into files that had none, so their users have set no decoder.
    if (this.document.extensionsUsed?.some((name) => name.endsWith('_meshopt_compression'))) {
      const options = this.parser.options as { meshoptDecoder?: unknown };
      options.meshoptDecoder ??= (await import('three/addons/libs/meshopt_decoder.module.js')).MeshoptDecoder;
    }
  }

  loadMaterial(index: number): Promise<Material> | null {
    const { materials } = this;
    if (!materials) {
      this.loadedEarly.push(index);
      return null;
    }
    return this.parser.loadMaterial(index).then((material) => {
      materials.light(material);
      return material;
    });
  }

  async afterRoot(gltf: GLTF): Promise<void> {
    if (!this.isBaked()) return;
    const lighting = format.lightingOf(this.document);
    const engine = threeEngine(this.parser);
    if (lighting?.groups && this.options.hdr !== false) await this.loadGroups(engine, lighting, lighting.groups);
    const nodes = await this.loadedNodes();
    // GLTFLoader does not read KHR_node_visibility, and a hidden light would pass for a live one.
    for (const { objects, hidden } of nodes) if (hidden && objects[0]) objects[0].visible = false;
    const { bakedLights, lights } = this.setUpLights(nodes);
    const sky = await loadSky(engine, lighting?.sky);
    const loaded = lighting?.reflections && (await loadReflections(engine, lighting.reflections));
    const mirrors = loaded && new Mirrors(loaded.stored.mirrors, gltf.scene, sky.picture ? new Color(0) : sky.radiance);
    const reflections = loaded && mirrors && new Reflections(engine, loaded, mirrors, this.groups);
    const common = { lights, root: gltf.scene, reflections };
    const pages = await this.loadPages(engine, lighting, nodes, common);
    const grid =
      lighting?.probes && (await loadProbesOrWarn(engine, lighting.probes, this.groups, loaded?.ofLightProbes));
    const probes = grid && { ...common, probes: grid };
    // Without probes, the baked lights go on lighting what has no lightmap.
    const moving = probes ?? (reflections && { ...common, lights: new LightMask([], new Map()) });
    await this.lightMaterials(nodes, { pages, probes: moving, groups: this.groups, mirrors });
    results.set(gltf, {
      pages: [...pages.values()].map(describePage),
      groups: this.groups?.byName() ?? new Map<string, LightGroup>(),
      bakedLights,
      probes: probes && describeProbes(probes),
      reflections: moving && describeReflections(moving),
      exposure: lighting?.exposure ?? 1,
      sky,
    });
  }

  private isBaked(): boolean {
    const { extensions = {}, materials = [] } = this.document;
    return format.KILN_LIGHTING in extensions || materials.some(format.materialLightingOf);
  }

  private async loadGroups(engine: Engine<Texture>, lighting: format.Lighting, names: string[]): Promise<void> {
    try {
      this.groupLayers = await Promise.all(
        lighting.pages.map(({ groups }) => {
          if (groups?.length !== names.length) throw new Error('a page lacks some of them');
          return loadGroupLayers(engine, groups, lighting.pageSize);
        }),
      );
      this.groups = new Groups(names);
    } catch (problem) {
      engine.warn(`Kiln: the light groups cannot be read (${String(problem)}), so they stay as they were baked`);
    }
  }

  private async loadedNodes(): Promise<LoadedNode[]> {
    const definitions = this.document.nodes ?? [];
    const roots = await Promise.all(
      definitions.map((_, i) => this.parser.getDependency('node', i) as Promise<Object3D>),
    );
    const isNode = new Set(roots);
    const own = (object: Object3D): Object3D[] => [
      object,
      ...object.children.filter((child) => !isNode.has(child)).flatMap(own),
    ];
    return roots.map((root, i) => ({
      ...format.nodeLightingOf(definitions[i] ?? {}),
      objects: own(root),
      hidden: format.isHidden(definitions[i] ?? {}),
    }));
  }

  private setUpLights(nodes: LoadedNode[]): { bakedLights: Light[]; lights: LightMask } {
    const bakedLights: Light[] = [];
    const maskChannels = new Map<Light, number>();
    for (const { objects, lightMode, lightGroup, shadowMaskChannel } of nodes) {
      for (const light of objects.filter((object): object is Light => object instanceof Light)) {
        restoreTarget(light);
        if (lightMode === 'baked') bakedLights.push(light);
        this.groups?.weighLight(light, lightGroup);
        if (shadowMaskChannel !== undefined) maskChannels.set(light, shadowMaskChannel);
      }
    }
    return { bakedLights, lights: new LightMask(bakedLights, maskChannels) };
  }

  /** Those that the meshes read, in the file's order. */
  private async loadPages(
    engine: Engine<Texture>,
    lighting: format.Lighting | undefined,
    nodes: LoadedNode[],
    common: Binding,
  ): Promise<Sources['pages']> {
    const uses = nodes.flatMap((node) =>
      meshesOf(node).flatMap((mesh) => {
        const use = format.materialLightingOf(definitionOf(this.parser, mesh.material as Material));
        return use ? [{ ...use, page: node.rectangle?.page ?? use.page }] : [];
      }),
    );
    const loader = new PageLoader(engine, lighting, this.options);
    const pages: Sources['pages'] = new Map();
    for (const use of uses.sort((a, b) => (a.page ?? 0) - (b.page ?? 0))) {
      if (pages.has(format.pageKey(use))) continue;
      const page = await loader.load(use);
      const stored = lighting?.pages[use.page ?? -1];
      const layers = this.groupLayers[use.page ?? -1];
      const grouped = this.groups && layers && { groups: this.groups, layers, pageLux: page.lux };
      const maps = stored && (await loadExtraMaps(engine, stored));
      const specularMaps = await common.reflections?.loadMapsOf(stored);
      pages.set(format.pageKey(use), { ...page, binding: { ...common, ...maps, grouped, specularMaps } });
    }
    return pages;
  }

  private async lightMaterials(nodes: LoadedNode[], sources: Sources): Promise<void> {
    const { parser } = this;
    const materials = (this.materials = new FileMaterials(parser, sources));
    for (const node of nodes) {
      for (const mesh of meshesOf(node)) {
        if (node.rectangle) materials.setRectangle(mesh, node.rectangle);
        materials.lightMesh(mesh);
      }
    }
    // This is how a mesh takes a variant's material.
    const assignFinalMaterial = parser.assignFinalMaterial.bind(parser);
    parser.assignFinalMaterial = (mesh) => {
      assignFinalMaterial(mesh);
      materials.lightMesh(mesh);
    };
    // Most meshes have clones of these, but a variant leads back to them.
    for (const index of this.loadedEarly) materials.light((await parser.getDependency('material', index)) as Material);
  }
}

function meshesOf({ objects }: LoadedNode): Mesh[] {
  return objects.filter((object): object is Mesh => object instanceof Mesh);
}

// Where several nodes share a light, GLTFLoader clones it, and each clone aims at a target that is not in the scene.
function restoreTarget(light: Light): void {
  if ((light instanceof DirectionalLight || light instanceof SpotLight) && !light.target.parent)
    light.add(light.target);
}

function describePage({ texture, lux, binding }: BoundPage): SceneLighting['pages'][number] {
  const { direction, occlusion, shadowMask, grouped } = binding;
  return { texture, lux, direction, occlusion, shadowMask, groupLayers: grouped?.layers.texture };
}

function describeProbes(binding: Binding & { probes: Probes }): SceneLighting['probes'] {
  return {
    light: (object) => bindProbes(object, binding),
    dispose() {
      for (const { value } of Object.values(binding.probes.uniforms)) if (value instanceof Texture) value.dispose();
    },
  };
}

function describeReflections(binding: Binding): SceneLighting['reflections'] {
  const { reflections } = binding;
  return (
    reflections && {
      probes: reflections.probes,
      light: (object) => bindProbes(object, binding),
      dispose: () => reflections.dispose(),
    }
  );
}

async function loadProbesOrWarn(
  engine: Engine<Texture>,
  stored: format.StoredProbes,
  groups: Groups | undefined,
  reflectionOfProbe: Uint8Array | undefined,
): Promise<Probes | undefined> {
  try {
    return await loadProbes(engine, stored, groups, reflectionOfProbe);
  } catch (problem) {
    engine.warn(`Kiln: the probes cannot be read (${String(problem)}), so the file's lights stand in for them`);
    return undefined;
  }
}
