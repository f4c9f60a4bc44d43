// What the adapters ask of an engine.
import type { Fallback } from './format.js';
import type { TextureName, UniformName } from './linker.js';

export type BlockFormat = 'bc6h' | 'astc';

/** Top row first. It is read bilinearly and without mipmaps, unless it is of integers or `tiles`. */
export interface TextureData {
  format: 'rgb9e5' | 'rgba8' | 'rgba32ui' | BlockFormat;
  width: number;
  height: number;
  /** Makes it an array texture. */
  layers?: number;
  /** It repeats, and has mipmaps. */
  tiles?: boolean;
  texels: Uint32Array<ArrayBuffer>;
}

/** A texture must keep its data, so that it outlives a lost context. */
export interface Textures<Texture> {
  create(data: TextureData): Texture;
  /** Uploads `data` again, after its texels have changed. */
  refresh(texture: Texture, data: TextureData): void;
  free(texture: Texture): void;
  supportsBlocks(format: BlockFormat): boolean | Promise<boolean>;
}

export interface BufferViews {
  bufferView(index: number): Promise<Uint8Array>;
}

/** An engine, while it loads one file. */
export interface Loader<Texture> extends BufferViews {
  textures: Textures<Texture>;
  fallbackTexture(fallback: Fallback): Promise<Texture>;
  warn(message: string): void;
}

/** Values for some of the shaders' inputs. */
export interface Inputs<Texture> {
  uniforms: Partial<Record<UniformName, Float32Array>>;
  textures: Partial<Record<TextureName, Texture>>;
}

export function vec4(x = 0, y = 0, z = 0, w = 0): Float32Array {
  return Float32Array.of(x, y, z, w);
}

/** `kTableWidth` in shaders/records.glsl. */
const TABLE_WIDTH = 1024;

/** Room for that many vectors. */
export function emptyTable(vectors: number): TextureData {
  const height = Math.max(Math.ceil(vectors / TABLE_WIDTH), 1);
  const width = Math.min(Math.max(vectors, 1), TABLE_WIDTH);
  return { format: 'rgba32ui', width, height, texels: new Uint32Array(4 * width * height) };
}

/** Undefined, with a warning, if `load` throws. */
export async function loadOrWarn<Result>(
  loader: Loader<unknown>,
  what: string,
  outcome: string,
  load: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await load();
  } catch (problem) {
    loader.warn(`Kiln: ${what} cannot be read (${String(problem)}), so ${outcome}`);
    return undefined;
  }
}
