export type Triple = readonly [number, number, number];

/** A file's contents. */
export type Contents = Uint8Array | ArrayBuffer | Blob;

export interface Sun {
  /** The direction towards it, with +Y up. */
  towards: Triple;
  lux: number | Triple;
}

/** The flags of `kiln bake` that name no file, in camel case. */
export interface Settings {
  sun?: Sun | readonly Sun[];
  skyRotation?: number;
  skyIntensity?: number;
  bounces?: number;

  size?: number;
  texelsPerMetre?: number;
  maxPage?: number;
  keepUv?: boolean;
  shareMeshes?: boolean;
  gpuPages?: 'bc6h' | 'astc' | 'both';
  keepTriangles?: boolean;

  quality?: 'draft' | 'normal' | 'final';
  samples?: number;
  seed?: number;
  reference?: boolean;
  denoise?: 'builtin' | 'oidn' | 'none';

  directional?: boolean;
  contactOcclusion?: number;
  probeSpacing?: number;
  reflections?: number;

  compress?: boolean;
  unlit?: boolean;
  omitSky?: boolean;

  device?: 'auto' | 'cpu' | 'gpu' | `gpu:${number}`;
  traversal?: 'auto' | 'builtin' | 'vendor';
  threads?: number;
  /** A cap, in bytes. */
  memory?: number;
}

export interface Progress {
  stage: string;
  stageFraction: number;
  /** Of the whole bake, roughly. It never falls. */
  fraction: number;
}

export interface Listeners {
  /** Aborting stops the bake at once, and rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Each note and warning, as it comes. */
  onMessage?: (message: string) => void;
}

/** An even sky in cd/m², or a clear one that follows the sun. */
export type PlainSky = number | Triple | 'daylight';

export interface BakeOptions extends Settings, Listeners {
  /** A file is an .hdr or .exr panorama. */
  sky?: PlainSky | Contents;
  /** Given a GLB with the light so far, now and then. It has no probes and no reflections. */
  onDraft?: (glb: Uint8Array<ArrayBuffer>) => void;
}

type Value = string | number | boolean | Triple | Sun;

const textOf = (value: Value): string =>
  typeof value === 'object' && 'towards' in value ? [value.towards, value.lux].join(':') : String(value);

/** An unknown name is passed on too, so that the program refuses it and suggests the nearest. */
export function flagsOf(settings: object): string[] {
  return Object.entries(settings).flatMap(([name, value]: [string, Value | Sun[] | undefined | null]) => {
    if (value === undefined || value === null) return [];
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    const values = (name === 'sun' ? [value].flat() : [value]) as Value[];
    return values.map((each) => `${flag}=${textOf(each)}`);
  });
}
