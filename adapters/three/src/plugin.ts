import { Color, EquirectangularReflectionMapping, Light, type Material, Mesh, type Object3D, Texture } from 'three';
import type { GLTF, GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import * as format from '../../shared/format.js';
import { type Engine, type Options, type Page, PageLoader } from '../../shared/pages.js';
import { LightMask } from './light_mask.js';
import { type Binding, bindLighting, bindProbes, type Lightmappable } from './material.js';
import { loadProbes } from './probes.js';
import { type ExtraMaps, loadExtraMaps, threeEngine } from './textures.js';

export interface SceneLighting {
  /** Each page's texels times its `lux` are irradiance. */
  pages: (Page<Texture> & ExtraMaps)[];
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
  private readonly pages = new Map<Page<Texture>, ExtraMaps>();
  private extraMaps: ExtraMaps[] = [];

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
    const nodes = await this.loadedNodes();
    const bakedLights: Light[] = [];
    const maskChannels = new Map<Light, number>();
    for (const { objects, lightMode, shadowMaskChannel } of nodes) {
      for (const light of objects.filter((object): object is Light => object instanceof Light)) {
        if (lightMode === 'baked') bakedLights.push(light);
        if (shadowMaskChannel !== undefined) maskChannels.set(light, shadowMaskChannel);
      }
    }
    const binding = { lights: new LightMask(bakedLights, maskChannels), root: gltf.scene };
    for (const { objects, rectangle } of nodes) {
      for (const object of objects)
        if (object instanceof Mesh) await this.lightMesh(object as Mesh, rectangle, loader, binding);
    }
    const pages = [...this.pages].map(([page, maps]) => ({ ...page, ...maps }));
    const probes = lighting?.probes && (await loadProbeLighting(engine, lighting.probes, binding));
    for (const scene of gltf.scenes) probes?.light(scene);
    results.set(gltf, { pages, bakedLights, probes, sky: await loadSky(lighting, loader) });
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
    this.pages.set(page, maps);

    // A texture's clone has its own UV set and transform, and shares its pixels on the GPU.
    const material = (mesh.material = rectangle ? loaded.clone() : loaded) as Lightmappable;
    material.lightMap = page.texture.clone();
    material.lightMap.channel = use.texCoord;
    material.lightMap.offset.fromArray(rectangle?.offset ?? [0, 0]);
    material.lightMap.repeat.fromArray(rectangle?.scale ?? [1, 1]);
    material.lightMapIntensity = page.lux;
    bindLighting(material, { ...binding, ...maps });
  }
}

async function loadProbeLighting(
  engine: Engine<Texture>,
  stored: format.StoredProbes,
  common: Binding,
): Promise<SceneLighting['probes']> {
  try {
    const binding = { ...common, probes: await loadProbes(engine, stored) };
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
