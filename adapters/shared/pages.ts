import { type Loader, loadOrWarn, type TextureData } from './engine.js';
import type { MaterialLighting, StoredImage, StoredPage } from './format.js';
import { loadBlocks, loadImage } from './images.js';
import { pacedCopy } from './pacing.js';

/** An engine's texture, whose texels times `lux` are irradiance. */
export interface Lightmap<Texture> {
  texture: Texture;
  lux: number;
}

export interface Options {
  /** False reads MOZ_lightmap's 8-bit pages, where the file has them. Default true. */
  hdr?: boolean;
}

/** In the order of their layers, on which shaders/lightmap.glsl relies. */
const MAP_NAMES = [
  'fireShares',
  'fireNumbers',
  'direction',
  'occlusion',
  'shadowMask',
  'specular',
  'moreHighlights',
] as const;

export type MapName = (typeof MAP_NAMES)[number];

export interface ExtraMaps {
  data: TextureData;
  /** Of its layers. */
  names: MapName[];
}

async function loadHdr<Texture>(loader: Loader<Texture>, page: StoredPage): Promise<Lightmap<Texture>> {
  const { textures } = loader;
  for (const format of ['bc6h', 'astc'] as const) {
    const stored = page[format];
    if (!stored || !(await textures.supportsBlocks(format))) continue;
    const blocks = await loadOrWarn(loader, `a lightmap page in ${format}`, 'a larger one is used', () =>
      loadBlocks(loader, stored, format),
    );
    if (blocks) return { texture: textures.create(blocks), lux: stored.scale };
  }
  return { texture: textures.create(await loadImage(loader, page.irradiance, 'hdr')), lux: page.irradiance.scale };
}

/** In blocks if the file has any that the GPU takes, or else in HDR, or else from the fallback. */
export async function loadLightmap<Texture>(
  loader: Loader<Texture>,
  stored: StoredPage | undefined,
  { page, fallback }: MaterialLighting,
  options: Options,
): Promise<Lightmap<Texture>> {
  if (stored && (options.hdr !== false || !fallback)) {
    try {
      return await loadHdr(loader, stored);
    } catch (problem) {
      const reason = `lightmap page ${page} cannot be read (${String(problem)})`;
      if (!fallback) throw new Error(reason);
      loader.warn(`Kiln: ${reason}, so its 8-bit fallback is used`);
    }
  }
  if (!fallback) throw new Error(`the file has no lightmap page ${page}`);
  return { texture: await loader.fallbackTexture(fallback), lux: fallback.lux };
}

async function loadLayers<Each>(
  list: Each[],
  side: number,
  load: (each: Each) => Promise<TextureData>,
): Promise<TextureData> {
  let layers: TextureData | undefined;
  for (const [layer, each] of list.entries()) {
    const image = await load(each);
    if (image.width !== side || image.height !== side) throw new Error('one is not the size of its page');
    layers ??= { ...image, layers: list.length, texels: new Uint32Array(side * side * list.length) };
    await pacedCopy(image.texels, layers.texels, layer * side * side);
  }
  if (!layers) throw new Error('there are none');
  return layers;
}

/** Throws if they are damaged. */
export function loadGroupLayers(loader: Loader<unknown>, stored: StoredImage[], side: number): Promise<TextureData> {
  return loadLayers(stored, side, (group) => loadImage(loader, group, 'hdr'));
}

/** Undefined if the page has none, or with a warning if they are damaged. */
export async function loadExtraMaps(
  loader: Loader<unknown>,
  page: StoredPage,
  side: number,
): Promise<ExtraMaps | undefined> {
  const names = MAP_NAMES.filter((name) => page[name]);
  if (names.length === 0) return undefined;
  const data = await loadOrWarn(loader, "a page's extra maps", 'only its plain light is shown', () =>
    loadLayers(names, side, (name) =>
      loadImage(loader, page[name]!, name === 'specular' || name === 'moreHighlights' ? name : 'amounts'),
    ),
  );
  return data && { data, names };
}
