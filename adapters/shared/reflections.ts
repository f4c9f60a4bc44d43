// Baked reflections, as far as they are the same in every engine.
import type { StoredMirror, StoredPage, StoredReflections, Triple } from './format.js';
import { BAKED_SPECULAR } from './glsl.generated.js';
import { loadImage, loadTable, type PackedImage } from './images.js';
import type { Engine } from './pages.js';

export const RECORDS_PER_ROW = 1024;
const NO_PROBE = 63;

/** A fragment shader's declarations. The functions are those of baked_specular.glsl. */
export const READ_REFLECTIONS = `
uniform highp sampler2D kilnSpecularRecords;
uniform highp sampler2D kilnReflectionAtlas;
uniform highp sampler2DArray kilnSpecularMaps;
uniform highp sampler2D kilnMirror;
uniform vec3 kilnReflectionCounts;
uniform vec4 kilnMirrorPlane;
uniform float kilnMirrorTolerance;
uniform mat4 kilnMirrorFromBake;

vec4 kilnSpecularRecord( int index ) {
  return texelFetch( kilnSpecularRecords, ivec2( index % ${RECORDS_PER_ROW}, index / ${RECORDS_PER_ROW} ), 0 );
}
vec3 kilnReflectionTexel( vec2 texels ) {
  return textureLod( kilnReflectionAtlas, texels / vec2( textureSize( kilnReflectionAtlas, 0 ) ), 0.0 ).rgb;
}
vec4 kilnSpecularTexel( ivec2 texel, int layer ) {
  return texelFetch( kilnSpecularMaps, ivec3( texel, layer ), 0 );
}
ivec3 kilnSpecularCounts() {
  return ivec3( kilnReflectionCounts );
}
${BAKED_SPECULAR}
KilnSpecular kilnSpecularAt( vec3 position, vec2 lightmapUv ) {
  int side = textureSize( kilnSpecularMaps, 0 ).x;
  return kilnSpecularOnPage( position, lightmapUv * float( side ), side );
}
vec3 kilnMirroredOr( vec3 nits, vec3 position, vec3 surfaceNormal, vec3 normal ) {
  if ( ! kilnIsOnMirror( kilnMirrorPlane, kilnMirrorTolerance, position, surfaceNormal ) ) return nits;
  vec4 clip = kilnMirrorFromBake * vec4( position, 1.0 );
  vec2 ripple = 0.05 * ( kilnMirrorFromBake * vec4( normal - surfaceNormal, 0.0 ) ).xy;
  return min( textureLod( kilnMirror, clip.xy / clip.w * 0.5 + 0.5 + ripple, 0.0 ).rgb, 6e4 );
}
`;

export interface LoadedReflections {
  stored: StoredReflections;
  atlas: PackedImage;
  /** For `kilnReflectionCounts`. */
  counts: Triple;
  /** For each light probe, its reflection probe. */
  ofLightProbes?: Uint8Array;
  /** Rows of RECORDS_PER_ROW vectors, with every light group at 1. */
  records: Float32Array<ArrayBuffer>;
}

/** A page's maps, as the layers of an array texture. */
export interface SpecularMaps {
  side: number;
  layers: number;
  bytes: Uint8Array<ArrayBuffer>;
}

/** Fills `records` for those weights of the light groups. A group without one is at 1. */
export function packRecords(records: Float32Array, { probes, lights }: StoredReflections, weights: Triple[]): void {
  const weighted = (colour: Triple, group: number): Triple =>
    colour.map((value, c) => value * (weights[group]?.[c] ?? 1)) as Triple;
  for (const [
    p,
    { position, low, high, rotation, scale, groups = [[1, 1, 1] as Triple], lights: own },
  ] of probes.entries()) {
    const parts = groups.map(weighted);
    const gain = [0, 1, 2].map((c) => scale * parts.reduce((sum, part) => sum + (part[c] ?? 0), 0));
    const placed = [position, low, high].flatMap((vector, k) => [...vector, own[k] ?? -1]);
    records.set([...placed, ...rotation, ...gain], 20 * p);
  }
  for (const [l, { position, towards, radius, intensity, group }] of lights.entries()) {
    const place = towards ?? position ?? [0, 0, 0];
    records.set([...place, radius, ...weighted(intensity, group), towards ? 1 : 0], 20 * probes.length + 8 * l);
  }
}

/** Undefined, with a warning, if they are damaged. */
export async function loadReflections(
  engine: Engine<unknown>,
  stored: StoredReflections,
): Promise<LoadedReflections | undefined> {
  try {
    const { side, probes, lights } = stored;
    const rows = Math.floor((5 * probes.length + 2 * lights.length) / RECORDS_PER_ROW) + 1;
    const records = new Float32Array(4 * RECORDS_PER_ROW * rows);
    packRecords(records, stored, []);
    return {
      stored,
      atlas: stored.atlas
        ? await loadImage(engine, stored.atlas, 'hdr')
        : { width: 1, height: 1, texels: new Uint32Array(1) },
      counts: [side, probes.length, lights.length],
      ofLightProbes: stored.ofLightProbes && new Uint8Array(await loadTable(engine, stored.ofLightProbes)),
      records,
    };
  } catch (problem) {
    engine.warn(`Kiln: the reflections cannot be read (${String(problem)}), so they are left out`);
    return undefined;
  }
}

/** If they are missing or damaged, one texel that names no probe. */
export async function loadSpecularMaps(engine: Engine<unknown>, page: StoredPage | undefined): Promise<SpecularMaps> {
  try {
    const images: PackedImage[] = [];
    for (const name of ['specular', 'moreHighlights'] as const) {
      if (page?.[name]) images.push(await loadImage(engine, page[name], name));
    }
    const side = images[0]?.width;
    if (!side || images.some(({ width, height }) => width !== side || height !== side))
      throw new Error('they are not the size of their page');
    const texels = new Uint32Array(side * side * images.length);
    images.forEach((image, layer) => texels.set(image.texels, layer * side * side));
    return { side, layers: images.length, bytes: new Uint8Array(texels.buffer) };
  } catch (problem) {
    engine.warn(`Kiln: a page's reflection maps cannot be read (${String(problem)}), so its reflections are plain`);
    return { side: 1, layers: 2, bytes: Uint8Array.of(NO_PROBE, 0, 0, 0, 0, 0, 0, 0) };
  }
}

/** The mirror that looks largest from `eye`, if any is worth drawing the scene again for. */
export function chooseMirror(
  mirrors: StoredMirror[],
  eye: Triple,
  isInView: (mirror: StoredMirror) => boolean,
): StoredMirror | undefined {
  let [chosen, largestRadians]: [StoredMirror | undefined, number] = [undefined, 0.02];
  for (const mirror of mirrors) {
    const [x, y, z] = mirror.centre.map((value, c) => (eye[c] ?? 0) - value) as Triple;
    const radians = mirror.radius / Math.hypot(x, y, z);
    const facing = x * mirror.normal[0] + y * mirror.normal[1] + z * mirror.normal[2];
    if (radians > largestRadians && facing > 0 && isInView(mirror)) [chosen, largestRadians] = [mirror, radians];
  }
  return chosen;
}

/** For `kilnMirrorTolerance`. */
export function toleranceOf(mirror: StoredMirror): number {
  return 0.01 * mirror.radius;
}
