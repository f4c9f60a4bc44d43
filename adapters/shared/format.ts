// The parts of a baked file that adapters read. schema/KILN_lighting.schema.json has the whole.

export const KILN_LIGHTING = 'KILN_lighting';
export const MOZ_LIGHTMAP = 'MOZ_lightmap';
export const GPU_INSTANCING = 'EXT_mesh_gpu_instancing';
/** The attribute with each GPU instance's rectangle: an offset, and then a scale. */
export const INSTANCE_RECTANGLE = '_KILN_RECTANGLE';
const NEWEST_VERSION = 2;

export type Pair = [number, number];
export type Triple = [number, number, number];

export interface Stored {
  bufferView: number;
  encoding?: 'predictive' | 'zstd';
}

export interface StoredImage extends Stored {
  scale: number;
}

export interface StoredPage {
  irradiance: StoredImage;
  /** The same light, in blocks that some GPUs read as they are. */
  bc6h?: StoredImage;
  astc?: StoredImage;
  groups?: StoredImage[];
  direction?: Stored;
  occlusion?: Stored;
  shadowMask?: Stored;
  specular?: Stored;
  moreHighlights?: Stored;
  fireShares?: Stored;
  fireNumbers?: Stored;
}

export interface StoredProbes {
  corner: Triple;
  spacing: number;
  counts: Triple;
  harmonics: Stored;
  groups?: Stored[];
  visibility: Stored;
  fires?: Stored;
  /** Octrees of finer probes, and how many probes they add. */
  tree?: Stored & { probes: number };
}

export interface StoredReflectionProbe {
  position: Triple;
  /** Of its box, as a quaternion. */
  rotation: [number, number, number, number];
  /** The box's corners, from `position` and before it is turned. An open side is very far away. */
  low: Triple;
  high: Triple;
  scale: number;
  groups?: Triple[];
  lights: number[];
}

export interface StoredMirror {
  material: number;
  centre: Triple;
  normal: Triple;
  radius: number;
}

export interface StoredReflections {
  side: number;
  probes: StoredReflectionProbe[];
  lights: { position?: Triple; towards?: Triple; intensity: Triple; radius: number; group: number }[];
  mirrors: StoredMirror[];
  atlas?: Stored;
  ofLightProbes?: Stored;
}

export interface Lighting {
  version: number;
  pageSize: number;
  texelsPerMetre: number;
  /** The first is empty, for the light that has no group. */
  groups?: string[];
  pages: StoredPage[];
  probes?: StoredProbes;
  reflections?: StoredReflections;
  fires?: { node: number; kind: string }[];
  /** Each has one tag besides. */
  tags?: ({ match: string } & Record<string, unknown>)[];
  exposure?: number;
  sky?: { radiance: Triple; picture?: StoredImage };
}

/** Where a node's light lies, if it shares its UVs: page UV = mesh UV × scale + offset. */
export interface Rectangle {
  page: number;
  offset: Pair;
  scale: Pair;
}

export interface NodeLighting {
  lightMode?: string;
  lightGroup?: string;
  shadowMaskChannel?: number;
  rectangle?: Rectangle;
}

export interface Extensible {
  extensions?: Record<string, unknown>;
}

export interface Tagged extends Extensible {
  name?: string;
  extras?: unknown;
}

export interface Document extends Extensible {
  asset?: { extras?: unknown };
  extensionsUsed?: string[];
  nodes?: Tagged[];
  materials?: Tagged[];
}

/** The 8-bit lightmap of a material. Its decoded texels times `lux` are irradiance. */
export interface Fallback {
  texture: number;
  lux: number;
}

export interface MaterialLighting {
  texCoord: number;
  /** Absent if the file has only the fallback, or in version 1 if each node has a rectangle. */
  page?: number;
  /** Each GPU instance has a rectangle. */
  perInstance?: boolean;
  fallback?: Fallback;
  /** The material that it was cloned from. */
  source?: number;
}

/** Undefined if the file has no KILN_lighting. Throws if it is of a newer version. */
export function lightingOf(document: Extensible): Lighting | undefined {
  const lighting = document.extensions?.[KILN_LIGHTING] as Lighting | undefined;
  if (lighting && !(lighting.version <= NEWEST_VERSION)) {
    throw new Error(`${KILN_LIGHTING} is version ${lighting.version}, and this adapter reads up to ${NEWEST_VERSION}`);
  }
  return lighting;
}

export function nodeLightingOf(node: Extensible): NodeLighting {
  return node.extensions?.[KILN_LIGHTING] ?? {};
}

/** The accessor with the rectangles of the node's GPU instances, if they have any. */
export function instanceRectanglesOf(node: Extensible): number | undefined {
  return (node.extensions?.[GPU_INSTANCING] as { attributes?: Record<string, number> } | undefined)?.attributes?.[
    INSTANCE_RECTANGLE
  ];
}

export const STRIPPED =
  'This file was baked, but a tool has since removed the light. Run gltfpack and other optimisers first, and kiln bake last.';

export function isBaked({ extensions = {}, materials = [] }: Document): boolean {
  return KILN_LIGHTING in extensions || materials.some(materialLightingOf);
}

export function wasStripped(document: Document): boolean {
  const extras = document.asset?.extras as { kiln_baked?: unknown } | null | undefined;
  return Boolean(extras?.kiln_baked) && !document.extensions?.[KILN_LIGHTING];
}

/** Whether KHR_node_visibility hides the node, and with it all below it. A bake leaves those out. */
export function isHidden(node: Extensible): boolean {
  return (node.extensions?.KHR_node_visibility as { visible?: boolean } | undefined)?.visible === false;
}

/** Undefined if the material has no lightmap. */
export function materialLightingOf(material: Extensible): MaterialLighting | undefined {
  const extensions = material.extensions ?? {};
  const own = extensions[KILN_LIGHTING] as MaterialLighting | undefined;
  const moz = extensions[MOZ_LIGHTMAP] as { index: number; texCoord?: number; intensity?: number } | undefined;
  if (!moz) return own;
  const lux = (moz.intensity ?? 1) * ('KHR_materials_unlit' in extensions ? Math.PI : 1);
  return { texCoord: moz.texCoord ?? 1, ...own, fallback: { texture: moz.index, lux } };
}

/** The same for all materials that read one page. */
export function pageKey({ page, fallback }: MaterialLighting): number | string {
  return page ?? JSON.stringify(fallback ?? null);
}
