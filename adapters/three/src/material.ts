import { type Material, Matrix3, Matrix4, Mesh, type Object3D, ShaderChunk, type Texture } from 'three';
import type { GroupLayers, Groups } from './groups.js';
import type { LightMask } from './light_mask.js';
import { type Probes, READ_PROBES } from './probes.js';
import type { ExtraMaps } from './textures.js';

/** Any of three.js's materials that take a lightmap. */
export type Lightmappable = Material & { lightMap: Texture | null; lightMapIntensity: number };

/** What a material needs besides its lightmap. */
export interface Binding extends ExtraMaps {
  lights: LightMask;
  /** The loaded scene, in whose axes directions are stored. */
  root: Object3D;
  /** For a material that has no lightmap. */
  probes?: Probes;
  /** Read in place of the lightmap, whose texels times `pageLux` are irradiance. */
  grouped?: { groups: Groups; layers: GroupLayers; pageLux: number };
}

const bindings = new WeakMap<Material, Binding>();
const viewFromRoot = new Matrix4();

const DECLARATIONS = `
uniform sampler2D kilnDirection;
uniform sampler2D kilnShadowMask;
uniform mat3 kilnViewFromBake;
uniform mat4 kilnCellsFromView;
`;

const READ_THE_MASK = `
#if defined( KILN_SHADOW_MASK ) && defined( USE_LIGHTMAP )
  vec4 kilnMask = texture2D( kilnShadowMask, vLightMapUv );
#else
  vec4 kilnMask = vec4( 1.0 );
#endif
#include <lights_fragment_begin>`;

// The bake holds the sky, so ambient light, other probes and the environment's diffuse light must not add to it.
const ONLY_THE_BAKE = `
#include <lights_fragment_maps>
#if defined( RE_IndirectDiffuse ) && defined( USE_LIGHTMAP )
  irradiance = lightMapIrradiance;
  #ifdef KILN_DIRECTION
    vec3 kilnStored = 2.0 * texture2D( kilnDirection, vLightMapUv ).xyz - 1.0;
    vec3 kilnTowards = normalize( kilnViewFromBake * kilnStored ) * length( kilnStored );
    float kilnFlat = 2.0 * max( 0.0, 1.0 - length( kilnStored ) ) + dot( kilnTowards, nonPerturbedNormal );
    irradiance *= max( 0.0, 1.0 + dot( kilnTowards, normal - nonPerturbedNormal ) / max( kilnFlat, 0.1 ) );
  #endif
#elif defined( RE_IndirectDiffuse ) && defined( KILN_PROBES )
  // A surface that was baked as a wall must not hide itself.
  vec3 kilnLift = 0.02 * normalize( mat3( kilnCellsFromView ) * nonPerturbedNormal );
  irradiance = kilnProbeIrradiance( ( kilnCellsFromView * vec4( geometryPosition, 1.0 ) ).xyz + kilnLift,
    normalize( mat3( kilnCellsFromView ) * geometryNormal ) );
#endif`;

// With multisampling, a pixel on a triangle's edge is otherwise shaded outside it, where the UVs lead to other charts.
function sampleAtCentroid(source: string, chunk: 'uv_pars_vertex' | 'uv_pars_fragment'): string {
  return source.replace(`#include <${chunk}>`, ShaderChunk[chunk].replace('varying vec2 vLightMapUv', 'centroid $&'));
}

/** Makes `material`, and any clone of it, read the extra maps or the probes, and take no light that the bake already holds. */
export function bindLighting(material: Material, binding: Binding): void {
  const { lights, root, direction, shadowMask, probes, grouped } = binding;
  const cellsFromView = new Matrix4();
  const viewFromBake = new Matrix3();
  bindings.set(material, binding);
  material.defines = {
    ...material.defines,
    ...(direction && { KILN_DIRECTION: '' }),
    ...(shadowMask && { KILN_SHADOW_MASK: '' }),
    ...(probes && { KILN_PROBES: '' }),
    ...(grouped && { KILN_GROUPS: grouped.groups.weights.length }),
  };
  material.onBeforeRender = (_renderer, _scene, camera) => {
    lights.setCamera(camera);
    viewFromBake.setFromMatrix4(viewFromRoot.multiplyMatrices(camera.matrixWorldInverse, root.matrixWorld));
    if (probes) cellsFromView.copy(viewFromRoot).invert().premultiply(probes.cellsFromRoot);
  };
  material.onBeforeCompile = (shader) => {
    shader.uniforms.kilnDirection = { value: direction };
    shader.uniforms.kilnShadowMask = { value: shadowMask };
    shader.uniforms.kilnViewFromBake = { value: viewFromBake };
    Object.assign(shader.uniforms, probes?.uniforms, { kilnCellsFromView: { value: cellsFromView } });
    shader.vertexShader = sampleAtCentroid(shader.vertexShader, 'uv_pars_vertex');
    shader.fragmentShader = sampleAtCentroid(
      DECLARATIONS + (probes ? READ_PROBES : '') + shader.fragmentShader,
      'uv_pars_fragment',
    )
      .replace('#include <lights_fragment_begin>', READ_THE_MASK)
      .replace('#include <lights_fragment_maps>', ONLY_THE_BAKE);
    lights.patch(shader);
    grouped?.groups.patch(shader, grouped.layers, grouped.pageLux);
  };
  material.clone = function <M extends Material>(this: M): M {
    const clone = (Object.getPrototypeOf(this) as M).clone.call<M, [], M>(this);
    bindLighting(clone, binding);
    return clone;
  };
  material.needsUpdate = true;
}

/** Binds each material under `object` that has no lightmap. */
export function bindProbes(object: Object3D, binding: Binding): void {
  object.traverse((each) => {
    if (!(each instanceof Mesh)) return;
    for (const material of [(each as Mesh).material].flat()) {
      if ((material as Lightmappable).lightMap === null && bindings.get(material) !== binding)
        bindLighting(material, binding);
    }
  });
}

/** Gives `to` the baked light of `from`, for when you swap a loaded material for another. Returns `to`. */
export function copyLighting<To extends Lightmappable>(from: Material, to: To): To {
  const binding = bindings.get(from);
  if (!binding) return to;
  to.lightMap = (from as Lightmappable).lightMap;
  to.lightMapIntensity = (from as Lightmappable).lightMapIntensity;
  bindLighting(to, binding);
  return to;
}
