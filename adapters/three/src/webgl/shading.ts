// Puts Kiln's light into the shaders of WebGLRenderer's own materials.
import { type Material, ShaderChunk, type WebGLProgramParametersWithUniforms } from 'three';
import { holdsBakedLight } from '../../../shared/baked_file.js';
import { INSTANCE_RECTANGLE } from '../../../shared/format.js';
import { keyOf } from '../../../shared/linker.js';
import type { Draw } from '../backend.js';
import { type Binding, bindingOf, featuresOf } from '../binding.js';
import { runAfterHook } from './hooks.js';
import { maskLights } from './light_mask.js';
import { type Current, linkInto } from './program.js';

type Shader = WebGLProgramParametersWithUniforms;
type State = Current & { isMatte?: boolean };

const states = new WeakMap<Material, State>();
const patched = new WeakSet<Shader>();
let warned = false;

const APPLY_THE_RECTANGLE = `vLightMapUv = vLightMapUv * ${INSTANCE_RECTANGLE}.zw + ${INSTANCE_RECTANGLE}.xy;`;

// Directions are baked for the front side, and three.js has turned the normals to the side that is seen.
const FIND_THE_FRONT = `
vec3 kilnFront = nonPerturbedNormal;
#if defined( DOUBLE_SIDED ) || defined( FLAT_SHADED )
  kilnFront *= faceDirection;
#elif defined( FLIP_SIDED )
  kilnFront = - kilnFront;
#endif`;

const FACE_THE_EYE = `
normal *= kilnFacing( vViewPosition, isOrthographic ? vec3( 0, 0, 1 ) : vViewPosition, nonPerturbedNormal );`;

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
#elif defined( USE_AOMAP )
  reflectedLight.indirectDiffuse = kilnUnoccluded * ambientOcclusion;
#endif`;

// Older releases give gloss and sheen their share only of `iblIrradiance`, so the baked light goes there. They also
// take it for the light that a specular lobe scatters many times, which is `radiance`, so that is worked out again.
// The diffuse light's share is that of a non-metal.
const REFLECT_TWICE = `
vec3 kilnF0 = material.specularColor;
if ( metalnessFactor > 0.0 ) material.specularColor = min( kilnF0, 0.04 );
#include <lights_fragment_end>
material.specularColor = kilnF0;
vec3 kilnDiffuse = reflectedLight.indirectDiffuse;
#ifdef USE_SHEEN
  vec3 kilnSheen = sheenSpecularIndirect;
#endif
reflectedLight.indirectSpecular = clearcoatRadiance = vec3( 0 );
iblIrradiance = PI * radiance;
#include <lights_fragment_end>
reflectedLight.indirectDiffuse = kilnDiffuse;
#ifdef USE_SHEEN
  sheenSpecularIndirect = kilnSheen;
#endif`;

const has = (word: string): boolean =>
  (ShaderChunk.lights_physical_pars_fragment + ShaderChunk.lights_fragment_begin).includes(word);

/** It follows the code that gathers ambient light and the environment, and replaces what the bake holds. */
function shadeCode({ surface }: Binding, isStandard: boolean, hasCoat: boolean): string {
  const { kilnHasPage, kilnHasReflections } = surface.features;
  // Older releases blend a metal's colour in place.
  const f0 = has('specularColorBlended') ? 'material.specularColorBlended' : 'material.specularColor';
  const parameters = [
    'geometryPosition, kilnFront, geometryNormal, geometryViewDir',
    kilnHasPage ? 'vLightMapUv, lightMapIrradiance, lightMapIntensity' : 'vec2( 0 ), vec3( 0 ), 0.0',
    isStandard ? `material.roughness, ${f0}, material.specularF90` : '1.0, vec3( 0 ), 0.0',
    hasCoat ? 'geometryClearcoatNormal, material.clearcoatRoughness' : 'geometryNormal, 1.0',
  ];
  const baked = holdsBakedLight(surface);
  return [
    `KilnShading kilnBaked = kilnShade( ${parameters.join(', ')} );`,
    `irradiance ${baked ? '=' : '+='} kilnBaked.lux;`,
    baked && has('iblIrradiance') && 'iblIrradiance = vec3( 0 );',
    baked && has('iblIrradiance') && isStandard && 'iblIrradiance = irradiance; irradiance = vec3( 0 );',
    isStandard && kilnHasReflections && 'radiance = kilnBaked.reflectedNits;',
    isStandard && 'radiance *= kilnBaked.occlusion; reflectedLight.directSpecular += kilnBaked.highlightNits;',
    hasCoat && kilnHasReflections && 'clearcoatRadiance = kilnBaked.coatNits;',
    hasCoat && 'clearcoatSpecularDirect += kilnBaked.coatHighlightNits;',
  ]
    .filter(Boolean)
    .join('\n');
}

function addAfter(source: string, chunk: string, code: string): string {
  return source.replace(`#include <${chunk}>`, `$&\n${code}`);
}

// With multisampling, a pixel on a triangle's edge is otherwise shaded outside it, where the UVs lead to other charts.
function sampleAtCentroid(source: string, chunk: 'uv_pars_vertex' | 'uv_pars_fragment'): string {
  return source.replace(`#include <${chunk}>`, ShaderChunk[chunk].replace('varying vec2 vLightMapUv', 'centroid $&'));
}

function addLightmap(shader: Shader, { perInstance }: Binding): void {
  const vertex = sampleAtCentroid(shader.vertexShader, 'uv_pars_vertex');
  shader.vertexShader = perInstance
    ? `attribute vec4 ${INSTANCE_RECTANGLE};\n${addAfter(vertex, 'uv_vertex', APPLY_THE_RECTANGLE)}`
    : vertex;
  // Only an unlit material reads its lightmap outside a chunk.
  shader.fragmentShader = sampleAtCentroid(shader.fragmentShader, 'uv_pars_fragment').replace(
    /texture2D\( lightMap, vLightMapUv \)/,
    'vec4( kilnPageLight( vLightMapUv, $&.rgb, 1.0 ).lux, 1.0 )',
  );
}

function addGlitter(shader: Shader): void {
  const varyings = 'varying vec4 vKilnModel;\nvarying vec3 vKilnNormal;\n';
  const place = 'vKilnModel = vec4( position, gl_InstanceID );\nvKilnNormal = normal;';
  const flecks = 'diffuseColor.rgb = kilnWithFlecks( kilnPieceColour, vKilnModel, vKilnNormal );';
  const sparkles = 'gl_FragColor = kilnWithSparkles( gl_FragColor, kilnPieceColour, vKilnModel, vKilnNormal );';
  shader.vertexShader = varyings + addAfter(shader.vertexShader, 'project_vertex', place);
  const flecked = addAfter(
    shader.fragmentShader,
    'alphatest_fragment',
    `vec3 kilnPieceColour = diffuseColor.rgb;\n${flecks}`,
  );
  shader.fragmentShader = varyings + addAfter(flecked, 'opaque_fragment', sparkles);
}

function patch(shader: Shader, material: Material, current: Current): void {
  const binding = bindingOf(material);
  // A hook of the user's may have called this one already.
  if (!binding || patched.has(shader)) return;
  patched.add(shader);
  const { features, glitter } = binding.surface;
  const isStandard = 'isMeshStandardMaterial' in material;
  if (features.kilnHasPage) addLightmap(shader, binding);
  if (glitter) addGlitter(shader);
  if (shader.fragmentShader.includes('#include <lights_fragment_maps>')) {
    const faces = isStandard && features.kilnHasReflections ? FACE_THE_EYE : '';
    shader.fragmentShader = addAfter(
      addAfter(shader.fragmentShader, 'normal_fragment_maps', FIND_THE_FRONT + faces),
      'lights_fragment_maps',
      shadeCode(binding, isStandard, shader.clearcoat),
    );
    if (holdsBakedLight(binding.surface)) maskLights(shader, current, features.kilnHasPage === true);
    if (holdsBakedLight(binding.surface) && isStandard && has('iblIrradiance'))
      shader.fragmentShader = shader.fragmentShader.replace('#include <lights_fragment_end>', REFLECT_TWICE);
  }
  if (holdsBakedLight(binding.surface) && (features.kilnHasPage === true || !('isMeshBasicMaterial' in material)))
    shader.fragmentShader = shader.fragmentShader.replace('#include <aomap_fragment>', OCCLUDE);
  linkInto(shader, featuresOf(material, binding), current);
}

function prepare(draw: Draw, material: Material, current: State): void {
  const binding = bindingOf(material);
  if (!binding) return;
  // A change of roughness does not usually need a new shader, so the user will not have asked for one.
  if (featuresOf(material, binding).kilnIsMatte !== current.isMatte) shade(material);
  const placed = binding.level.around(draw.object).prepare(draw, binding.surface);
  // The renderer uploads a material's uniforms again only if it has changed program since.
  if (placed !== current.placed || binding.surface.glitter)
    draw.renderer.state.useProgram(null as unknown as WebGLProgram);
  Object.assign(current, { placed, surface: binding.surface, camera: draw.camera });
}

// A WebGPURenderer copies a material's members onto a node material, and calls this one there.
function setupObserver(this: object, builder: unknown): unknown {
  if (!warned) console.warn("Kiln: a WebGPURenderer shows only plain lightmaps until you import 'kiln-three/webgpu'");
  warned = true;
  return (Object.getPrototypeOf(this) as { setupObserver: typeof setupObserver }).setupObserver.call(this, builder);
}

export function shade(material: Material): void {
  const binding = bindingOf(material)!;
  const features = featuresOf(material, binding);
  const key = `${keyOf(features)}${binding.perInstance ? '1' : '0'}${binding.surface.glitter ? '1' : '0'}`;
  Object.assign(material, { defines: { ...material.defines, KILN_FEATURES: key }, needsUpdate: true });
  const isHooked = states.has(material);
  const current = Object.assign(states.get(material) ?? {}, { isMatte: features.kilnIsMatte });
  states.set(material, current);
  if (isHooked) return;
  Object.assign(material, { setupObserver });
  runAfterHook(material, 'onBeforeCompile', (shader) => patch(shader, material, current));
  runAfterHook(material, 'onBeforeRender', (renderer, scene, camera, _geometry, object) =>
    prepare({ renderer, scene, camera, object }, material, current),
  );
}
