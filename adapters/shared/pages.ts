import { type Fallback, type Lighting, type MaterialLighting, pageKey, type StoredPage } from './format.js';
import { type BlockFormat, type BufferViews, loadBlocks, loadImage, type PackedImage } from './images.js';

/** An engine's texture, whose texels times `lux` are irradiance. */
export interface Page<Texture> {
  texture: Texture;
  lux: number;
}

export interface Options {
  /** False reads MOZ_lightmap's 8-bit pages, where the file has them. Default true. */
  hdr?: boolean;
}

/** What an engine must do for its pages to be loaded. */
export interface Engine<Texture> extends BufferViews {
  hdrTexture(image: PackedImage): Texture;
  supportsBlocks(format: BlockFormat): boolean;
  blockTexture(format: BlockFormat, blocks: PackedImage): Texture;
  fallbackTexture(fallback: Fallback): Promise<Texture>;
  warn(message: string): void;
}

/** Loads each page once: in blocks if the file has any that the GPU takes, or else in HDR, or else from the fallback. */
export class PageLoader<Texture> {
  private readonly loaded = new Map<number | string, Promise<Page<Texture>>>();

  constructor(
    private readonly engine: Engine<Texture>,
    private readonly lighting: Lighting | undefined,
    private readonly options: Options,
  ) {}

  load(use: MaterialLighting): Promise<Page<Texture>> {
    const key = pageKey(use);
    const page = this.loaded.get(key) ?? this.loadAfresh(use);
    this.loaded.set(key, page);
    return page;
  }

  private async loadHdr(page: StoredPage): Promise<Page<Texture>> {
    const { engine } = this;
    for (const format of ['bc6h', 'astc'] as const) {
      const stored = page[format];
      if (!stored || !engine.supportsBlocks(format)) continue;
      try {
        return { texture: engine.blockTexture(format, await loadBlocks(engine, stored, format)), lux: stored.scale };
      } catch (problem) {
        engine.warn(`Kiln: a lightmap page in ${format} cannot be read (${String(problem)}), so a larger one is used`);
      }
    }
    return { texture: engine.hdrTexture(await loadImage(engine, page.irradiance, 'hdr')), lux: page.irradiance.scale };
  }

  private async loadAfresh({ page, fallback }: MaterialLighting): Promise<Page<Texture>> {
    const stored = page === undefined ? undefined : this.lighting?.pages[page];
    if (stored && (this.options.hdr !== false || !fallback)) {
      try {
        return await this.loadHdr(stored);
      } catch (problem) {
        const reason = `lightmap page ${page} cannot be read (${String(problem)})`;
        if (!fallback) throw new Error(reason);
        this.engine.warn(`Kiln: ${reason}, so its 8-bit fallback is used`);
      }
    }
    if (!fallback) throw new Error(`the file has no lightmap page ${page}`);
    return { texture: await this.engine.fallbackTexture(fallback), lux: fallback.lux };
  }
}
