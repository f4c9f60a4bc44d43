// All the light of one file, loaded into an engine's textures. Nothing here changes afterwards.
import { type FireSite, readFires, readGlitter } from './effects/tags.js';
import { type Glitter, glitterTexture, glitterUniforms } from './effects/glitter.js';
import { type Inputs, type Loader, loadOrWarn, type TextureData, type Textures, vec4 } from './engine.js';
import * as format from './format.js';
import { FIRE_GROUP } from './groups.js';
import type { Features } from './linker.js';
import { type ExtraMaps, type Lightmap, loadExtraMaps, loadGroupLayers, loadLightmap, type Options } from './pages.js';
import { loadProbes, type Probes } from './probes.js';
import { loadReflections, type Reflections } from './reflections.js';

/** Which of Kiln's code a material runs, and what that reads. */
export interface Surface<Texture> extends Inputs<Texture> {
  features: Features;
  /** Its uniforms and texture are apart, since they belong to a material and not to its light. */
  glitter?: Inputs<Texture>;
}

export interface Page<Texture> extends Lightmap<Texture> {
  surface: Surface<Texture>;
  maps?: ExtraMaps;
  /** What turns the texels of each light group's layer into the page's own. */
  groupScales: number[];
}

/** Whether the file's baked lights must be kept off it. */
export function holdsBakedLight({ features }: Surface<unknown>): boolean {
  return features.kilnHasPage === true || features.kilnHasProbes === true;
}

/** Of a material, as far as its reflections go. `hasMore` is for maps of these two numbers, or a clear coat. */
export interface Finish {
  roughness: number;
  metalness: number;
  hasMore: boolean;
}

/** Where `kilnGlossShare` is 0 all over, the code for reflections can be left out. `finish` is absent if it has none. */
export function featuresFor(surface: Surface<unknown>, finish?: Finish): Features {
  const isRough = !finish || (finish.roughness >= 0.9 && finish.metalness === 0 && !finish.hasMore);
  const kilnIsMatte = isRough && holdsBakedLight(surface) && !surface.features.kilnIsMirror;
  return { ...surface.features, kilnIsGlossy: finish !== undefined, kilnIsMatte };
}

export class BakedFile<Texture> {
  readonly lighting?: format.Lighting;
  readonly textures: Textures<Texture>;
  /** By `pageKey`, in the file's order. */
  readonly pages = new Map<number | string, Page<Texture>>();
  /** Empty if they are not in use. */
  groupNames: string[] = [];
  reflections?: Reflections<Texture>;
  probes?: Probes<Texture>;
  /** For what has no lightmap. Undefined if the file has nothing to give it. */
  moving?: Surface<Texture>;
  readonly fires: FireSite[];
  private readonly glitters = new Map<number, Inputs<Texture>>();

  private constructor(document: format.Document, loader: Loader<Texture>) {
    this.lighting = format.lightingOf(document);
    this.textures = loader.textures;
    this.fires = readFires(document);
  }

  /** `uses` are those of the materials that will be drawn. */
  static async load<Texture>(
    document: format.Document,
    loader: Loader<Texture>,
    uses: format.MaterialLighting[],
    options: Options,
  ): Promise<BakedFile<Texture>> {
    const file = new BakedFile(document, loader);
    const layers = options.hdr === false ? undefined : await file.loadGroups(loader);
    await file.loadProbes(loader);
    for (const use of [...uses].sort((a, b) => (a.page ?? 0) - (b.page ?? 0))) {
      if (!file.pages.has(format.pageKey(use))) await file.loadPage(loader, use, layers?.[use.page ?? -1], options);
    }
    await file.loadGlitters(document);
    return file;
  }

  /** The surface of the file's material of that index, on a page or else on none. Undefined if it needs no code. */
  surfaceOf(index: number, definition: format.Extensible, page?: Page<Texture>): Surface<Texture> | undefined {
    const source = format.materialLightingOf(definition)?.source ?? index;
    const [lit, glitter] = [page?.surface ?? this.moving, this.glitters.get(index)];
    const kilnIsMirror = this.reflections?.stored.mirrors.some(({ material }) => material === source);
    if (!lit) return glitter && { features: {}, uniforms: {}, textures: {}, glitter };
    return { ...lit, features: { ...lit.features, kilnIsMirror }, glitter };
  }

  /** Frees its textures on the GPU. */
  dispose(): void {
    const pages = [...this.pages.values()];
    const inputs = [this.probes, this.reflections, ...pages.map(({ surface }) => surface), ...this.glitters.values()];
    const textures = inputs.flatMap((each) => Object.values(each?.textures ?? {}));
    for (const texture of new Set([...textures, ...pages.map(({ texture }) => texture)])) this.textures.free(texture);
  }

  private get hasFireLights(): boolean {
    return this.fires.some(({ number }) => number !== undefined);
  }

  private async loadGroups(loader: Loader<Texture>): Promise<TextureData[] | undefined> {
    const { groups: names, pages = [], pageSize = 0 } = this.lighting ?? {};
    if (!names) return undefined;
    return loadOrWarn(loader, 'the light groups', 'they stay as they were baked', async () => {
      const layers: TextureData[] = [];
      for (const { groups } of pages) {
        if (groups?.length !== names.length) throw new Error('a page lacks some of them');
        layers.push(await loadGroupLayers(loader, groups, pageSize));
      }
      this.groupNames = names;
      return layers;
    });
  }

  private async loadProbes(loader: Loader<Texture>): Promise<void> {
    const { reflections, probes } = this.lighting ?? {};
    if (reflections) {
      this.reflections = await loadOrWarn(loader, 'the reflections', 'they are left out', () =>
        loadReflections(loader, reflections),
      );
    }
    if (probes) {
      this.probes = await loadOrWarn(loader, 'the probes', "the file's lights stand in for them", () =>
        loadProbes(loader, probes, this.groupNames.length, this.reflections?.ofLightProbes),
      );
    }
    if (!this.probes && !this.reflections && !this.hasFireLights) return;
    this.moving = {
      features: {
        kilnHasProbes: Boolean(this.probes),
        kilnHasGroups: this.groupNames.length > 0,
        kilnHasProbeFires: this.probes?.hasFires,
        kilnHasReflections: Boolean(this.reflections),
        kilnHasFireLights: this.hasFireLights,
      },
      uniforms: { ...this.probes?.uniforms, ...this.reflections?.uniforms },
      textures: { ...this.probes?.textures, ...this.reflections?.textures },
    };
  }

  private async loadPage(
    loader: Loader<Texture>,
    use: format.MaterialLighting,
    layers: TextureData | undefined,
    options: Options,
  ): Promise<void> {
    const stored = this.lighting?.pages[use.page ?? -1];
    const lightmap = await loadLightmap(loader, stored, use, options);
    const maps = stored && (await loadExtraMaps(loader, stored, this.lighting?.pageSize ?? 0));
    const names = maps?.names ?? [];
    const surface: Surface<Texture> = {
      features: {
        kilnHasPage: true,
        kilnHasGroups: Boolean(layers),
        kilnHasFireMaps: names[1] === 'fireNumbers' && this.groupNames.includes(FIRE_GROUP),
        kilnHasDirection: names.includes('direction'),
        kilnHasOcclusion: names.includes('occlusion'),
        kilnHasShadowMask: names.includes('shadowMask'),
        kilnHasSpecularMaps: names.includes('specular'),
        kilnHasReflections: Boolean(this.reflections),
        kilnHasFireLights: this.hasFireLights,
      },
      uniforms: {
        ...this.reflections?.uniforms,
        kilnMapLayers: vec4(
          ...(['direction', 'occlusion', 'shadowMask', 'specular'] as const).map((name) => names.indexOf(name)),
        ),
        kilnPageRecords: vec4(this.groupNames.length * (1 + this.pages.size)),
      },
      textures: {
        ...this.reflections?.textures,
        ...(layers && { kilnGroupLayers: this.textures.create(layers) }),
        ...(maps && { kilnExtraMaps: this.textures.create(maps.data) }),
      },
    };
    const groupScales = layers ? (stored?.groups ?? []).map(({ scale }) => scale / lightmap.lux) : [];
    this.pages.set(format.pageKey(use), { ...lightmap, surface, maps, groupScales });
  }

  private async loadGlitters({ materials = [] }: format.Document): Promise<void> {
    const textures = new Map<string, Texture>();
    const patternOf = ({ flecks, sparkleAmount, speed }: Glitter): string => String([flecks, sparkleAmount, speed]);
    for (const [index, material] of materials.entries()) {
      const glitter = readGlitter(material);
      if (!glitter) continue;
      const texture = textures.get(patternOf(glitter)) ?? this.textures.create(await glitterTexture(glitter));
      textures.set(patternOf(glitter), texture);
      this.glitters.set(index, { uniforms: glitterUniforms(glitter), textures: { kilnGlitterMap: texture } });
    }
  }
}
