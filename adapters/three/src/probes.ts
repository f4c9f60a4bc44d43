// Reads the probes at each pixel, as docs/format.md says. three.js's own grid would blend through walls. A pixel takes
// 24 fetches, and at most 8 more to find its probes in an octree.
import { DataTexture, type IUniform, Matrix4, RGBAIntegerFormat, type Texture, UnsignedIntType, Vector3 } from 'three';
import type { Stored, StoredProbes } from '../../shared/format.js';
import { loadImage, loadTable } from '../../shared/images.js';
import type { Engine } from '../../shared/pages.js';
import type { Groups } from './groups.js';
import {
  countProbes,
  FLOATS_PER_PROBE,
  gatherWalls,
  LARGEST_RATIO,
  LEAF,
  MAX_LEVEL,
  packHarmonics,
  QUADS_A_SIDE,
  WORDS_PER_PROBE,
} from './probe_packing.js';

export interface Probes {
  /** To a space in which cell centres lie on whole numbers. */
  cellsFromRoot: Matrix4;
  uniforms: Record<string, IUniform>;
}

const TEXELS_PER_ROW = 1024;

export const READ_PROBES = `
// The probes' records, and then their tree, which starts at the texel kilnFirstNode. That is 0 if there is none.
uniform highp usampler2D kilnRecords;
uniform highp usampler2D kilnVisibility;
uniform vec3 kilnCounts;
uniform int kilnFirstNode;

uvec4 kilnRecord( int texel ) {
  return texelFetch( kilnRecords, ivec2( texel % ${TEXELS_PER_ROW}, texel / ${TEXELS_PER_ROW} ), 0 );
}

uint kilnNode( int index ) {
  return kilnRecord( kilnFirstNode + index / 4 )[ index % 4 ];
}

vec4 kilnBytes( uint word ) {
  return vec4( uvec4( word, word >> 8, word >> 16, word >> 24 ) & 255u );
}

int kilnProbeOfCell( vec3 cell ) {
  return int( ( cell.z * kilnCounts.y + cell.y ) * kilnCounts.x + cell.x );
}

float kilnHiddenShare( int probe, vec3 fromProbe ) {
  vec2 at = fromProbe.xy / max( dot( abs( fromProbe ), vec3( 1.0 ) ), 1e-9 );
  if ( fromProbe.z < 0.0 ) at = ( 1.0 - abs( at.yx ) ) * ( step( 0.0, at ) * 2.0 - 1.0 );
  at = ( at * 0.5 + 0.5 ) * ${QUADS_A_SIDE}.0;
  int columns = textureSize( kilnVisibility, 0 ).x / ${QUADS_A_SIDE};
  ivec2 quad = min( ivec2( at ), ${QUADS_A_SIDE - 1} );
  uvec4 walls = texelFetch( kilnVisibility, ivec2( probe % columns, probe / columns ) * ${QUADS_A_SIDE} + quad, 0 );
  float hidden = 0.0;
  for ( int k = 0; k < 4; k ++ ) {
    vec2 share = 1.0 - abs( at - vec2( quad + ivec2( k & 1, k >> 1 ) ) );
    vec4 wall = kilnBytes( walls[ k ] );
    float depth = dot( wall.xyz / 127.0 - 1.0, fromProbe ) - 3.0 * wall.w / 255.0;
    hidden += share.x * share.y * clamp( 16.0 * depth, 0.0, 1.0 );
  }
  return hidden;
}

vec3 kilnBandTwo( vec3 c[ 9 ], vec3 n ) {
  return 0.858086 * ( c[ 4 ] * n.x * n.y + c[ 5 ] * n.y * n.z + c[ 7 ] * n.x * n.z ) +
    0.247708 * c[ 6 ] * ( 3.0 * n.z * n.z - 1.0 ) + 0.429043 * c[ 8 ] * ( n.x * n.x - n.y * n.y );
}

vec3 kilnLuxOfBands( vec3 c[ 9 ], vec3 n ) {
  return 0.886227 * c[ 0 ] + 1.023327 * ( c[ 1 ] * n.y + c[ 2 ] * n.z + c[ 3 ] * n.x ) + kilnBandTwo( c, n );
}

vec3 kilnIrradiance( vec3 c[ 9 ], vec3 n ) {
  const vec3 grey = vec3( 0.2126, 0.7152, 0.0722 );
  vec3 lux = kilnLuxOfBands( c, n );
  vec3 towards = grey * mat3( c[ 3 ], c[ 1 ], c[ 2 ] );
  vec3 axis = towards / max( length( towards ), 1e-15 );
  vec3 source = max( 3.2 * kilnBandTwo( c, axis ), 0.0 );
  float dominance = smoothstep( 0.5, 1.0, 0.282095 * dot( grey, source ) / max( dot( grey, c[ 0 ] ), 1e-15 ) );
  float cosine = dot( axis, n );
  return max( lux + source * dominance * ( abs( cosine ) / 2.0 - ( 3.0 + 15.0 * cosine * cosine ) / 32.0 ), 0.0 );
}

// What kilnProbeIrradiance has blended: the harmonics, and each corner's reflection probe and weight.
vec3 kilnRadiance[ 9 ];
mat3x4 kilnCornerReflections = mat3x4( 0.0 ), kilnCornerWeights = mat3x4( 0.0 );

// The point moves a little along surfaceNormal, so that a surface which was baked as a wall does not hide itself.
vec3 kilnProbeIrradiance( vec3 point, vec3 surfaceNormal, vec3 normal ) {
  point = clamp( point, vec3( - 0.5 ), kilnCounts - 0.5 );
  vec3 within = clamp( point, vec3( 0.0 ), kilnCounts - 1.0 );
  vec3 low = max( min( floor( within ), kilnCounts - 2.0 ), 0.0 );
  float scale = 1.0;
  uint entry = kilnFirstNode > 0 ? kilnNode( kilnProbeOfCell( low ) ) : 0u;
  for ( int level = 0; level < ${MAX_LEVEL} && entry != 0u && entry < ${LEAF}u; level ++ ) {
    scale *= 2.0;
    vec3 far = step( 2.0 * low + 1.0, within * scale );
    low = 2.0 * low + far;
    entry = kilnNode( int( entry ) + int( dot( far, vec3( 1.0, 2.0, 4.0 ) ) ) );
  }
  uvec4 named[ 2 ];
  for ( int k = 0; k < 2; k ++ ) {
    named[ k ] = entry == 0u ? uvec4( 0u ) : kilnRecord( kilnFirstNode + int( entry & ${LEAF - 1}u ) / 4 + k );
  }
  point = point * scale - low + 0.02 * surfaceNormal;
  vec3 along = within * scale - low;

  for ( int i = 0; i < 9; i ++ ) kilnRadiance[ i ] = vec3( 0.0 );
  float total = 0.0;
  for ( int corner = 0; corner < 8; corner ++ ) {
    vec3 far = min( vec3( corner & 1, corner >> 1 & 1, corner >> 2 ), kilnCounts - 1.0 );
    vec3 share = mix( 1.0 - along, along, far );
    int probe = entry == 0u ? kilnProbeOfCell( low + far ) : int( named[ corner / 4 ][ corner % 4 ] );
    uvec4 a = kilnRecord( 2 * probe ), b = kilnRecord( 2 * probe + 1 );
    vec4 roots = kilnBytes( a.x ), offset = kilnBytes( a.y );
    float hidden = offset.w >= 128.0 ? kilnHiddenShare( probe, point - far - ( offset.xyz - 127.0 ) / 254.0 ) : 1.0;
    float weight = max( share.x * share.y * share.z, 1e-4 ) * exp2( 64.0 * ( 0.5 - hidden * hidden ) );
    vec3 first = weight * roots.rgb * roots.rgb * ( exp2( roots.w - 127.0 ) / 65025.0 );
    mat4x3 lower = transpose( mat3x4( kilnBytes( a.z ), kilnBytes( b.x ), kilnBytes( b.z ) ) );
    mat4x3 upper = transpose( mat3x4( kilnBytes( a.w ), kilnBytes( b.y ), kilnBytes( b.w ) ) );
    kilnRadiance[ 0 ] += first;
    for ( int i = 0; i < 4; i ++ ) {
      kilnRadiance[ 1 + i ] += first * ( lower[ i ] - 127.0 ) * ${LARGEST_RATIO / 127};
      kilnRadiance[ 5 + i ] += first * ( upper[ i ] - 127.0 ) * ${LARGEST_RATIO / 127};
    }
    total += weight;
    kilnCornerReflections[ corner / 4 ][ corner % 4 ] = mod( offset.w, 128.0 );
    kilnCornerWeights[ corner / 4 ][ corner % 4 ] = weight;
  }
  for ( int i = 0; i < 9; i ++ ) kilnRadiance[ i ] /= total;
  return kilnIrradiance( kilnRadiance, normal );
}
`;

function wordTexture(words: Uint32Array, width: number, height: number): DataTexture {
  const texture = new DataTexture(words, width, height, RGBAIntegerFormat, UnsignedIntType);
  texture.internalFormat = 'RGBA32UI';
  texture.needsUpdate = true;
  return texture;
}

async function loadHarmonics(engine: Engine<Texture>, stored: Stored, count: number): Promise<Float32Array> {
  const bytes = await loadTable(engine, stored);
  if (bytes.byteLength !== 4 * FLOATS_PER_PROBE * count)
    throw new Error(`${bytes.byteLength} bytes do not hold ${count} probes`);
  return new Float32Array(bytes);
}

// Each fourth float is not light, and stays.
function mixGroups(sum: Float32Array, parts: Float32Array[], groups: Groups): void {
  for (const [g, part] of parts.entries()) {
    for (const [channel, weight] of (groups.weights[g]?.toArray() ?? []).entries()) {
      for (let i = channel; i < sum.length; i += 4) sum[i] = (g > 0 ? (sum[i] ?? 0) : 0) + weight * (part[i] ?? 0);
    }
  }
}

/** Throws if they are damaged. */
export async function loadProbes(
  engine: Engine<Texture>,
  stored: StoredProbes,
  groups?: Groups,
  reflectionOfProbe?: Uint8Array,
): Promise<Probes> {
  const count = countProbes(stored);
  const floats = await loadHarmonics(engine, stored.harmonics, count);
  const tree = new Uint32Array(stored.tree ? await loadTable(engine, stored.tree) : new ArrayBuffer(0));
  const rows = Math.ceil((WORDS_PER_PROBE * count + tree.length) / (4 * TEXELS_PER_ROW));
  const words = new Uint32Array(4 * TEXELS_PER_ROW * rows);
  packHarmonics(floats, words, reflectionOfProbe);
  words.set(tree, WORDS_PER_PROBE * count);
  const records = wordTexture(words, TEXELS_PER_ROW, rows);
  if (groups && stored.groups) {
    const parts = await Promise.all(stored.groups.map((part) => loadHarmonics(engine, part, count)));
    groups.onChange(() => {
      mixGroups(floats, parts, groups);
      packHarmonics(floats, words, reflectionOfProbe);
      records.needsUpdate = true;
    });
  }
  const walls = await loadImage(engine, stored.visibility, 'amounts');
  const { quads, size } = gatherWalls(new Uint32Array(walls.texels.buffer), walls.width, walls.height);

  const firstCentre = new Vector3(...stored.corner).addScalar(stored.spacing / 2);
  return {
    cellsFromRoot: new Matrix4()
      .makeScale(stored.spacing, stored.spacing, stored.spacing)
      .setPosition(firstCentre)
      .invert(),
    uniforms: {
      kilnRecords: { value: records },
      kilnVisibility: { value: wordTexture(quads, ...size) },
      kilnFirstNode: { value: stored.tree ? 2 * count : 0 },
      kilnCounts: { value: new Vector3(...stored.counts) },
    },
  };
}
