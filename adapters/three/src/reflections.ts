// Baked reflections and highlights, in place of the environment's reflections.
import { DataArrayTexture, DataTexture, FloatType, type IUniform, RGBAFormat, type Texture, Vector3 } from 'three';
import type { StoredPage, StoredReflectionProbe } from '../../shared/format.js';
import type { Engine } from '../../shared/pages.js';
import { type LoadedReflections, loadSpecularMaps, packRecords, RECORDS_PER_ROW } from '../../shared/reflections.js';
import type { Groups } from './groups.js';
import type { Mirrors } from './mirrors.js';

/** Where triangles are wound against their normals, the surface would otherwise reflect as if seen edge on. */
export const FACE_THE_EYE = `
#include <normal_fragment_maps>
#if defined( RE_IndirectSpecular ) && defined( KILN_REFLECTIONS )
  if ( dot( nonPerturbedNormal, cross( dFdx( vViewPosition ), dFdy( vViewPosition ) ) ) < 0.0 ) {
    normal = - normal;
    nonPerturbedNormal = - nonPerturbedNormal;
  }
#endif`;

/** It follows the code that sets `irradiance`. */
export const REFLECT = `
#if defined( RE_IndirectSpecular ) && defined( KILN_REFLECTIONS )
  vec3 kilnPosition = ( kilnBakeFromView * vec4( geometryPosition, 1.0 ) ).xyz;
  vec3 kilnSurfaceNormal = normalize( mat3( kilnBakeFromView ) * nonPerturbedNormal );
  vec3 kilnNormal = normalize( mat3( kilnBakeFromView ) * geometryNormal );
  vec3 kilnTowardsEye = normalize( mat3( kilnBakeFromView ) * geometryViewDir );
  vec3 kilnLux = irradiance;
  #if defined( USE_LIGHTMAP )
    KilnSpecular kilnSpecular = kilnSpecularAt( kilnPosition, vLightMapUv );
  #elif defined( KILN_PROBES )
    KilnSpecular kilnSpecular = kilnSpecularInGrid( kilnPosition, kilnCornerReflections, kilnCornerWeights );
    for ( int k = 0; k < 3; k ++ ) {
      kilnSpecular.lux[ k ] *= kilnLitShare( kilnSpecular.lux[ k ], kilnLuxOfBands( kilnRadiance, kilnSpecular.towards[ k ] ),
        kilnLuxOfBands( kilnRadiance, - kilnSpecular.towards[ k ] ) );
    }
  #else
    KilnSpecular kilnSpecular = kilnSpecularInBoxes( kilnPosition, kilnSurfaceNormal );
    kilnLux = vec3( - 1.0 );
  #endif
  radiance = kilnReflectedNits( kilnSpecular, kilnNormal, kilnTowardsEye, material.roughness, kilnLux );
  #ifdef KILN_MIRROR
    radiance = kilnMirroredOr( radiance, kilnPosition, kilnSurfaceNormal, kilnNormal );
  #endif
  reflectedLight.directSpecular += kilnHighlightNits( kilnSpecular, kilnNormal, kilnTowardsEye, material.roughness,
    material.specularColorBlended, material.specularF90 );
  #ifdef USE_CLEARCOAT
    vec3 kilnCoatNormal = normalize( mat3( kilnBakeFromView ) * geometryClearcoatNormal );
    clearcoatRadiance = kilnReflectedNits( kilnSpecular, kilnCoatNormal, kilnTowardsEye, material.clearcoatRoughness, kilnLux );
    clearcoatSpecularDirect += kilnHighlightNits( kilnSpecular, kilnCoatNormal, kilnTowardsEye,
      material.clearcoatRoughness, material.clearcoatF0, material.clearcoatF90 );
  #endif
#endif`;

export class Reflections {
  readonly uniforms: Record<string, IUniform>;
  readonly probes: StoredReflectionProbe[];
  private readonly textures: Texture[];

  constructor(
    private readonly engine: Engine<Texture>,
    { stored, atlas, counts, records }: LoadedReflections,
    readonly mirrors: Mirrors,
    groups?: Groups,
  ) {
    const table = new DataTexture(
      records,
      RECORDS_PER_ROW,
      records.length / 4 / RECORDS_PER_ROW,
      RGBAFormat,
      FloatType,
    );
    table.needsUpdate = true;
    groups?.onChange(() => {
      packRecords(
        records,
        stored,
        groups.weights.map(({ r, g, b }) => [r, g, b]),
      );
      table.needsUpdate = true;
    });
    this.probes = stored.probes;
    this.textures = [table, engine.hdrTexture(atlas)];
    this.uniforms = {
      kilnSpecularRecords: { value: table },
      kilnReflectionAtlas: { value: this.textures[1] },
      kilnReflectionCounts: { value: new Vector3(...counts) },
      ...mirrors.uniforms,
    };
  }

  async loadMapsOf(page: StoredPage | undefined): Promise<Texture> {
    const { bytes, side, layers } = await loadSpecularMaps(this.engine, page);
    const maps = new DataArrayTexture(bytes, side, side, layers);
    maps.needsUpdate = true;
    this.textures.push(maps);
    return maps;
  }

  dispose(): void {
    for (const texture of this.textures) texture.dispose();
    this.mirrors.dispose();
  }
}
