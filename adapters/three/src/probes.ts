// Reads the probe grid at each pixel, as docs/format.md says. three.js's own grid would blend through walls.
import { DataTexture, FloatType, type IUniform, Matrix4, RGBAFormat, type Texture, Vector3 } from 'three';
import type { StoredProbes } from '../../shared/format.js';
import { decodeImage } from '../../shared/ktx2.js';
import type { Engine } from '../../shared/pages.js';
import type { Groups } from './groups.js';

export interface Probes {
  /** To a space in which cell centres lie on whole numbers. */
  cellsFromRoot: Matrix4;
  uniforms: Record<string, IUniform>;
}

const FLOATS_PER_PROBE = 36;
const PROBES_PER_ROW = 128;

export const READ_PROBES = `
uniform highp sampler2D kilnHarmonics;
uniform highp sampler2D kilnVisibility;
uniform vec3 kilnCounts;

vec4 kilnCoefficient( int probe, int i ) {
  return texelFetch( kilnHarmonics, ivec2( probe % ${PROBES_PER_ROW} * 9 + i, probe / ${PROBES_PER_ROW} ), 0 );
}

float kilnHiddenShare( int probe, vec3 fromProbe ) {
  vec2 at = fromProbe.xy / max( dot( abs( fromProbe ), vec3( 1.0 ) ), 1e-9 );
  if ( fromProbe.z < 0.0 ) at = ( 1.0 - abs( at.yx ) ) * ( step( 0.0, at ) * 2.0 - 1.0 );
  at = ( at * 0.5 + 0.5 ) * 15.0;
  int columns = textureSize( kilnVisibility, 0 ).x / 16;
  float hidden = 0.0;
  for ( int k = 0; k < 4; k ++ ) {
    ivec2 texel = min( ivec2( at ), 14 ) + ivec2( k & 1, k >> 1 );
    vec2 share = 1.0 - abs( at - vec2( texel ) );
    vec4 wall = texelFetch( kilnVisibility, ivec2( probe % columns, probe / columns ) * 16 + texel, 0 );
    float depth = dot( wall.xyz * ( 255.0 / 127.0 ) - 1.0, fromProbe ) - 3.0 * wall.w;
    hidden += share.x * share.y * clamp( 16.0 * depth, 0.0, 1.0 );
  }
  return hidden;
}

vec3 kilnBandTwo( vec3 c[ 9 ], vec3 n ) {
  return 0.858086 * ( c[ 4 ] * n.x * n.y + c[ 5 ] * n.y * n.z + c[ 7 ] * n.x * n.z ) +
    0.247708 * c[ 6 ] * ( 3.0 * n.z * n.z - 1.0 ) + 0.429043 * c[ 8 ] * ( n.x * n.x - n.y * n.y );
}

vec3 kilnIrradiance( vec3 c[ 9 ], vec3 n ) {
  const vec3 grey = vec3( 0.2126, 0.7152, 0.0722 );
  vec3 lux = 0.886227 * c[ 0 ] + 1.023327 * ( c[ 1 ] * n.y + c[ 2 ] * n.z + c[ 3 ] * n.x ) + kilnBandTwo( c, n );
  vec3 towards = grey * mat3( c[ 3 ], c[ 1 ], c[ 2 ] );
  vec3 axis = towards / max( length( towards ), 1e-15 );
  vec3 source = max( 3.2 * kilnBandTwo( c, axis ), 0.0 );
  float dominance = smoothstep( 0.5, 1.0, 0.282095 * dot( grey, source ) / max( dot( grey, c[ 0 ] ), 1e-15 ) );
  float cosine = dot( axis, n );
  return max( lux + source * dominance * ( abs( cosine ) / 2.0 - ( 3.0 + 15.0 * cosine * cosine ) / 32.0 ), 0.0 );
}

vec3 kilnProbeIrradiance( vec3 point, vec3 normal ) {
  point = clamp( point, vec3( - 0.5 ), kilnCounts - 0.5 );
  vec3 within = clamp( point, vec3( 0.0 ), kilnCounts - 1.0 );
  vec3 sum[ 9 ];
  for ( int i = 0; i < 9; i ++ ) sum[ i ] = vec3( 0.0 );
  float total = 0.0;
  for ( int corner = 0; corner < 8; corner ++ ) {
    vec3 far = vec3( corner & 1, corner >> 1 & 1, corner >> 2 );
    vec3 cell = min( floor( within ) + far, kilnCounts - 1.0 );
    vec3 share = mix( 1.0 - fract( within ), fract( within ), far );
    int probe = int( ( cell.z * kilnCounts.y + cell.y ) * kilnCounts.x + cell.x );
    vec4 c[ 9 ];
    for ( int i = 0; i < 9; i ++ ) c[ i ] = kilnCoefficient( probe, i );
    float hidden = c[ 3 ].w > 0.0 ? kilnHiddenShare( probe, point - cell - vec3( c[ 0 ].w, c[ 1 ].w, c[ 2 ].w ) ) : 1.0;
    float weight = max( share.x * share.y * share.z, 1e-4 ) * exp2( 64.0 * ( 0.5 - hidden * hidden ) );
    for ( int i = 0; i < 9; i ++ ) sum[ i ] += weight * c[ i ].rgb;
    total += weight;
  }
  for ( int i = 0; i < 9; i ++ ) sum[ i ] /= total;
  return kilnIrradiance( sum, normal );
}
`;

function uploaded(texture: DataTexture): IUniform<Texture> {
  texture.needsUpdate = true;
  return { value: texture };
}

async function loadHarmonics(engine: Engine<Texture>, bufferView: number, count: number): Promise<Float32Array> {
  const bytes = await engine.bufferView(bufferView);
  if (bytes.length !== 4 * FLOATS_PER_PROBE * count)
    throw new Error(`${bytes.length} bytes do not hold ${count} probes`);
  const floats = new Float32Array(Math.ceil(count / PROBES_PER_ROW) * PROBES_PER_ROW * FLOATS_PER_PROBE);
  new Uint8Array(floats.buffer).set(bytes);
  return floats;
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
export async function loadProbes(engine: Engine<Texture>, stored: StoredProbes, groups?: Groups): Promise<Probes> {
  const count = stored.counts[0] * stored.counts[1] * stored.counts[2];
  const floats = await loadHarmonics(engine, stored.harmonics.bufferView, count);
  const harmonics = new DataTexture(
    floats,
    9 * PROBES_PER_ROW,
    Math.ceil(count / PROBES_PER_ROW),
    RGBAFormat,
    FloatType,
  );
  if (groups && stored.groups) {
    const parts = await Promise.all(stored.groups.map((part) => loadHarmonics(engine, part.bufferView, count)));
    groups.onChange(() => {
      mixGroups(floats, parts, groups);
      harmonics.needsUpdate = true;
    });
  }
  const walls = decodeImage(await engine.bufferView(stored.visibility.bufferView), 'RGBA8');

  const firstCentre = new Vector3(...stored.corner).addScalar(stored.spacing / 2);
  return {
    cellsFromRoot: new Matrix4()
      .makeScale(stored.spacing, stored.spacing, stored.spacing)
      .setPosition(firstCentre)
      .invert(),
    uniforms: {
      kilnHarmonics: uploaded(harmonics),
      kilnVisibility: uploaded(new DataTexture(new Uint8Array(walls.texels.buffer), walls.width, walls.height)),
      kilnCounts: { value: new Vector3(...stored.counts) },
    },
  };
}
