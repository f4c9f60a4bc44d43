import { Color, EquirectangularReflectionMapping, Light, type Material, Mesh, type Object3D, Texture } from 'three';
import type { GLTF, GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import * as format from '../../shared/format.js';
import { type Engine, type Options, type Page, PageLoader } from '../../shared/pages.js';
import { type GroupLayers, Groups, type LightGroup, loadGroupLayers } from './groups.js';
import { LightMask } from './light_mask.js';
import { type Binding, bindLighting, bindProbes, type Lightmappable } from './material.js';
import { loadProbes } from './probes.js';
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
  /** What the scene was baked under, in cd/m². `radiance` multiplies the picture, if there is one. */
  sky: { radiance: Color; picture?: Texture };
}

interface Document extends format.Extensible {
  nodes?: format.Extensible[];
  materials?: format.Extensible[];
}

/** The objects that one glTF node became, without those of its children. */
interface LoadedNode extends format.NodeLighting {
  objects: Object3D[];
}

const results = new WeakMap<GLTF, SceneLighting>();

/** Undefined if the file is not baked. */
export function lightingOf(gltf: GLTF): SceneLighting | undefined {
  return results.get(gltf);
}

export class KilnPlugin implements GLTFLoaderPlugin {
  readonly name = format.KILN_LIGHTING;
  private readonly document: Document;
  private readonly pages = new Map<Page<Texture>, ExtraMaps & { groupLayers?: Texture }>();
  private extraMaps: ExtraMaps[] = [];
  private groups?: Groups;
  private groupLayers: GroupLayers[] = [];

  constructor(
    private readonly parser: GLTFParser,
    private readonly options: Options,
  ) {
    this.document = parser.json as Document;
  }

  async afterRoot(gltf: GLTF): Promise<void> {
    const lighting = format.lightingOf(this.document);
    if (!lighting && !this.document.materials?.some(format.materialLightingOf)) return;
    const engine = threeEngine(this.parser);
    const loader = new PageLoader(engine, lighting, this.options);
    this.extraMaps = await Promise.all(lighting?.pages.map((page) => loadExtraMaps(engine, page)) ?? []);
    if (lighting?.groups && this.options.hdr !== false) await this.loadGroups(engine, lighting, lighting.groups);
    const nodes = await this.loadedNodes();
    const bakedLights: Light[] = [];
    const maskChannels = new Map<Light, number>();
    for (const { objects, lightMode, lightGroup, shadowMaskChannel } of nodes) {
      for (const light of objects.filter((object): object is Light => object instanceof Light)) {
        if (lightMode === 'baked') bakedLights.push(light);
        this.groups?.weighLight(light, lightGroup);
        if (shadowMaskChannel !== undefined) maskChannels.set(light, shadowMaskChannel);
      }
    }
    const binding = { lights: new LightMask(bakedLights, maskChannels), root: gltf.scene };
    for (const { objects, rectangle } of nodes) {
      for (const object of objects)
        if (object instanceof Mesh) await this.lightMesh(object as Mesh, rectangle, loader, binding);
    }
    const pages = [...this.pages].map(([page, maps]) => ({ ...page, ...maps }));
    const probes = lighting?.probes && (await loadProbeLighting(engine, lighting.probes, binding, this.groups));
    for (const scene of gltf.scenes) probes?.light(scene);
    this.groups?.weighEmission(gltf.scene);
    const groups = this.groups?.byName() ?? new Map<string, LightGroup>();
    results.set(gltf, { pages, groups, bakedLights, probes, sky: await loadSky(lighting, loader) });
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
    return roots.map((root, i) => ({ ...format.nodeLightingOf(definitions[i] ?? {}), objects: own(root) }));
  }

  private async lightMesh(
    mesh: Mesh,
    rectangle: format.Rectangle | undefined,
    loader: PageLoader<Texture>,
    binding: Binding,
  ): Promise<void> {
    const loaded = mesh.material as Material;
    const definition = this.document.materials?.[this.parser.associations.get(loaded)?.materials ?? -1];
    const use = definition && format.materialLightingOf(definition);
    if (!use || (loaded as Lightmappable).lightMap) return;
    const index = rectangle?.page ?? use.page;
    const page = await loader.load({ ...use, page: index });
    const maps = this.extraMaps[index ?? -1] ?? {};
    const layers = this.groupLayers[index ?? -1];
    const grouped = this.groups && layers && { groups: this.groups, layers, pageLux: page.lux };
    this.pages.set(page, { ...maps, groupLayers: layers?.texture });

    // A texture's clone has its own UV set and transform, and shares its pixels on the GPU.
    const material = (mesh.material = rectangle ? loaded.clone() : loaded) as Lightmappable;
    material.lightMap = page.texture.clone();
    material.lightMap.channel = use.texCoord;
    material.lightMap.offset.fromArray(rectangle?.offset ?? [0, 0]);
    material.lightMap.repeat.fromArray(rectangle?.scale ?? [1, 1]);
    material.lightMapIntensity = page.lux;
    bindLighting(material, { ...binding, ...maps, grouped });
  }
}

async function loadProbeLighting(
  engine: Engine<Texture>,
  stored: format.StoredProbes,
  common: Binding,
  groups: Groups | undefined,
): Promise<SceneLighting['probes']> {
  try {
    const binding = { ...common, probes: await loadProbes(engine, stored, groups) };
    return {
      light: (object) => bindProbes(object, binding),
      dispose() {
        for (const { value } of Object.values(binding.probes.uniforms)) if (value instanceof Texture) value.dispose();
      },
    };
  } catch (problem) {
    engine.warn(`Kiln: the probes cannot be read (${String(problem)}), so the file's lights stand in for them`);
    return undefined;
  }
}

async function loadSky(
  lighting: format.Lighting | undefined,
  loader: PageLoader<Texture>,
): Promise<SceneLighting['sky']> {
  const radiance = new Color(...(lighting?.sky?.radiance ?? [0, 0, 0]));
  if (!lighting?.sky?.picture) return { radiance };
  const { texture, lux } = await loader.loadHdr(lighting.sky.picture);
  texture.mapping = EquirectangularReflectionMapping;
  texture.flipY = true;
  return { radiance: radiance.multiplyScalar(lux), picture: texture };
}
