import {
  type Camera,
  type Material,
  Matrix3,
  Matrix4,
  Mesh,
  type Object3D,
  ShaderChunk,
  type Texture,
  type WebGLProgramParametersWithUniforms,
} from 'three';
import { INSTANCE_RECTANGLE } from '../../shared/format.js';
import { READ_REFLECTIONS } from '../../shared/reflections.js';
import type { GroupLayers, Groups } from './groups.js';
import { runAfterHook } from './hooks.js';
import type { LightMask } from './light_mask.js';
import { type Probes, READ_PROBES } from './probes.js';
import { FACE_THE_EYE, REFLECT, type Reflections } from './reflections.js';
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
  reflections?: Reflections;
  /** Which probes and lights each texel of the lightmap reflects. */
  specularMaps?: Texture;
  onMirror?: boolean;
  /** Each instance of its meshes has a rectangle of the lightmap. */
  perInstance?: boolean;
}

interface BoundMaterial {
  binding: Binding;
  viewFromBake: Matrix3;
  bakeFromView: Matrix4;
  cellsFromView: Matrix4;
}

const boundMaterials = new WeakMap<Material, BoundMaterial>();
const patched = new WeakSet<WebGLProgramParametersWithUniforms>();
const viewFromRoot = new Matrix4();

const DECLARATIONS = `
uniform sampler2D kilnDirection;
uniform sampler2D kilnOcclusion;
uniform sampler2D kilnShadowMask;
uniform mat3 kilnViewFromBake;
uniform mat4 kilnBakeFromView;
uniform mat4 kilnCellsFromView;
`;

const APPLY_THE_RECTANGLE = `
#include <uv_vertex>
#if defined( KILN_PER_INSTANCE ) && defined( USE_LIGHTMAP )
  vLightMapUv = vLightMapUv * ${INSTANCE_RECTANGLE}.zw + ${INSTANCE_RECTANGLE}.xy;
#endif`;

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
    // Directions are of the front side, and three.js has turned the normals to the side that is seen.
    vec3 kilnTowards = faceDirection * normalize( kilnViewFromBake * kilnStored ) * length( kilnStored );
    #ifdef FLIP_SIDED
      kilnTowards = - kilnTowards;
    #endif
    float kilnFlat = 2.0 * max( 0.0, 1.0 - length( kilnStored ) ) + dot( kilnTowards, nonPerturbedNormal );
    irradiance *= max( 0.0, 1.0 + dot( kilnTowards, normal - nonPerturbedNormal ) / max( kilnFlat, 0.1 ) );
  #endif
#elif defined( RE_IndirectDiffuse ) && defined( KILN_PROBES )
  irradiance = kilnProbeIrradiance( ( kilnCellsFromView * vec4( geometryPosition, 1.0 ) ).xyz,
    normalize( mat3( kilnCellsFromView ) * nonPerturbedNormal ),
    normalize( mat3( kilnCellsFromView ) * geometryNormal ) );
#endif`;

// A lightmap holds direct light, and its own occlusion, so occlusion maps darken only reflections there. They darken
// the probes' light by glTF's plain factor, where three.js would give some of it back.
const OCCLUDE = `
vec3 kilnUnoccluded = reflectedLight.indirectDiffuse;
#ifdef USE_SHEEN
  vec3 kilnUnoccludedSheen = sheenSpecularIndirect;
#endif
#include <aomap_fragment>
#if defined( USE_LIGHTMAP )
  reflectedLight.indirectDiffuse = kilnUnoccluded;
  #ifdef USE_SHEEN
    sheenSpecularIndirect = kilnUnoccludedSheen;
  #endif
  #ifdef KILN_OCCLUSION
    reflectedLight.indirectSpecular *= texture2D( kilnOcclusion, vLightMapUv ).r;
  #endif
#elif defined( USE_AOMAP ) && defined( KILN_PROBES )
  reflectedLight.indirectDiffuse = kilnUnoccluded * ambientOcclusion;
#endif`;

// With multisampling, a pixel on a triangle's edge is otherwise shaded outside it, where the UVs lead to other charts.
function sampleAtCentroid(source: string, chunk: 'uv_pars_vertex' | 'uv_pars_fragment'): string {
  return source.replace(`#include <${chunk}>`, ShaderChunk[chunk].replace('varying vec2 vLightMapUv', 'centroid $&'));
}

function patch(shader: WebGLProgramParametersWithUniforms, bound: BoundMaterial): void {
  const { lights, direction, occlusion, shadowMask, probes, grouped, reflections, specularMaps } = bound.binding;
  Object.assign(shader.uniforms, probes?.uniforms, reflections?.uniforms, {
    kilnSpecularMaps: { value: specularMaps },
    kilnBakeFromView: { value: bound.bakeFromView },
    kilnDirection: { value: direction },
    kilnOcclusion: { value: occlusion },
    kilnShadowMask: { value: shadowMask },
    kilnViewFromBake: { value: bound.viewFromBake },
    kilnCellsFromView: { value: bound.cellsFromView },
  });
  // A hook of the user's may have called this one already.
  if (patched.has(shader)) return;
  patched.add(shader);
  shader.vertexShader = sampleAtCentroid(
    `#ifdef KILN_PER_INSTANCE\nattribute vec4 ${INSTANCE_RECTANGLE};\n#endif\n${shader.vertexShader}`,
    'uv_pars_vertex',
  ).replace('#include <uv_vertex>', APPLY_THE_RECTANGLE);
  shader.fragmentShader = sampleAtCentroid(
    DECLARATIONS + (probes ? READ_PROBES : '') + (reflections ? READ_REFLECTIONS : '') + shader.fragmentShader,
    'uv_pars_fragment',
  )
    .replace('#include <normal_fragment_maps>', FACE_THE_EYE)
    .replace('#include <lights_fragment_begin>', READ_THE_MASK)
    .replace('#include <lights_fragment_maps>', ONLY_THE_BAKE + REFLECT)
    .replace('#include <aomap_fragment>', OCCLUDE);
  lights.patch(shader);
  grouped?.groups.patch(shader, grouped.layers, grouped.pageLux);
}

function setCamera({ binding, viewFromBake, bakeFromView, cellsFromView }: BoundMaterial, camera: Camera): void {
  binding.lights.setCamera(camera);
  viewFromBake.setFromMatrix4(viewFromRoot.multiplyMatrices(camera.matrixWorldInverse, binding.root.matrixWorld));
  bakeFromView.copy(viewFromRoot).invert();
  if (binding.probes) cellsFromView.multiplyMatrices(binding.probes.cellsFromRoot, bakeFromView);
}

function hook(material: Material, bound: BoundMaterial): void {
  boundMaterials.set(material, bound);
  runAfterHook(material, 'onBeforeRender', (_renderer, _scene, camera) => setCamera(bound, camera));
  runAfterHook(material, 'onBeforeCompile', (shader) => patch(shader, bound));
  material.clone = function <M extends Material>(this: M): M {
    const clone = (Object.getPrototypeOf(this) as M).clone.call<M, [], M>(this);
    bindLighting(clone, bound.binding);
    return clone;
  };
}

/** Makes `material`, and any clone of it, read the extra maps or the probes, and take no light that the bake already holds. */
export function bindLighting(material: Material, binding: Binding): void {
  const { direction, occlusion, shadowMask, probes, grouped, reflections, onMirror, perInstance } = binding;
  const bound = boundMaterials.get(material);
  if (bound) {
    bound.binding = binding;
    // Or three.js would keep the uniforms that it was compiled with.
    material.dispose();
  } else {
    hook(material, { binding, viewFromBake: new Matrix3(), bakeFromView: new Matrix4(), cellsFromView: new Matrix4() });
  }
  material.defines = {
    ...Object.fromEntries(Object.entries(material.defines ?? {}).filter(([name]) => !name.startsWith('KILN_'))),
    KILN_LIGHTING: '',
    ...(direction && { KILN_DIRECTION: '' }),
    ...(occlusion && { KILN_OCCLUSION: '' }),
    ...(shadowMask && { KILN_SHADOW_MASK: '' }),
    ...(probes && { KILN_PROBES: '' }),
    ...(reflections && { KILN_REFLECTIONS: '' }),
    ...(onMirror && { KILN_MIRROR: '' }),
    ...(perInstance && { KILN_PER_INSTANCE: '' }),
    ...(grouped && { KILN_GROUPS: grouped.groups.weights.length }),
  };
  material.needsUpdate = true;
}

/** Does nothing to a material that has a lightmap, or cannot take one. */
export function bindMaterialToProbes(material: Material, binding: Binding): void {
  if ((material as Lightmappable).lightMap === null && boundMaterials.get(material)?.binding !== binding)
    bindLighting(material, binding);
}

/** Binds each material under `object` that has no lightmap. */
export function bindProbes(object: Object3D, binding: Binding): void {
  object.traverse((each) => {
    if (!(each instanceof Mesh)) return;
    for (const material of [(each as Mesh).material].flat()) bindMaterialToProbes(material, binding);
  });
}

/** Gives `to` the baked light of `from`, for when you swap a loaded material for another. Returns `to`. */
export function copyLighting<To extends Lightmappable>(from: Material, to: To): To {
  const binding = boundMaterials.get(from)?.binding;
  if (!binding) return to;
  to.lightMap = (from as Lightmappable).lightMap;
  to.lightMapIntensity = (from as Lightmappable).lightMapIntensity;
  bindLighting(to, binding);
  return to;
}
