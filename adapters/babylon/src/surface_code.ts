// What KilnSurfacePlugin adds to the shaders of a PBRMaterial.
import { holdsBakedLight, type Surface } from '../../shared/baked_file.js';
import type { Dialect, Injected } from './linked_plugin.js';
import { RECTANGLE_ATTRIBUTE } from './rectangles.js';

/** The first of a mesh's lights, whose codes fill a matrix. */
export const MASKED_LIGHTS = 16;

const when = (condition: unknown, code: string): string => (condition ? code : '');

// With multisampling, a pixel on a triangle's edge is otherwise shaded outside it, where the UVs lead to other charts.
const LIGHTMAP_VARYING = '!(varying (?:vec2 )?(?:vLightmapUV|vMainUV[2-6])\\b[^;]*;)';

// The lightmap reads a UV set's own varying, unless its texture has a transform.
function applyTheRectangle({ attributes, outputs }: Dialect): string {
  const rectangle = attributes + RECTANGLE_ATTRIBUTE;
  const cases = ['vLightmapUV', ...[1, 2, 3, 4, 5, 6].map((set) => `vMainUV${set}`)].map((name, direct) => {
    const uv = outputs + name;
    return `#if LIGHTMAPDIRECTUV == ${direct}\n${uv} = ${uv} * ${rectangle}.zw + ${rectangle}.xy;\n#endif`;
  });
  return `#if defined(KILN_RECTANGLE) && defined(LIGHTMAP)\n${cases.join('\n')}\n#endif\n`;
}

function glitterVaryings(dialect: Dialect): string {
  return dialect.declare('varying', 'vKilnModel', 4) + dialect.declare('varying', 'vKilnNormal', 3);
}

export function vertexCode(surface: Surface<unknown> | undefined, dialect: Dialect): Injected {
  const { isWgsl, outputs } = dialect;
  const placeGlitter = `
${outputs}vKilnModel = vec4(positionUpdated, ${isWgsl ? 'f32(vertexInputs.instanceIndex)' : 'gl_InstanceID'});
#ifdef NORMAL
  ${outputs}vKilnNormal = normalUpdated;
#else
  ${outputs}vKilnNormal = vec3(0.0);
#endif`;
  const rectangle = `#ifdef KILN_RECTANGLE\n${dialect.declare('attribute', RECTANGLE_ATTRIBUTE, 4)}#endif\n`;
  return {
    [LIGHTMAP_VARYING]: when(surface?.features.kilnHasPage, 'centroid $1'),
    CUSTOM_VERTEX_DEFINITIONS: rectangle + when(surface?.glitter, glitterVaryings(dialect)),
    CUSTOM_VERTEX_MAIN_END: applyTheRectangle(dialect) + when(surface?.glitter, placeGlitter),
  };
}

// Babylon.js adds a lightmap to the final colour without the albedo. Baked light is the diffuse light instead, in place
// of the environment's, under the same layers as glTF puts over the diffuse one.
function findTheAlbedo({ isWgsl, local }: Dialect): string {
  const reflectance = isWgsl ? 'getReflectanceFromBRDFWithEnvLookup' : 'getReflectanceFromBRDFLookup';
  return `
${local('vec3')} kilnAlbedo = surfaceAlbedo;
#ifdef METALLICWORKFLOW
  #ifdef LEGACY_SPECULAR_ENERGY_CONSERVATION
    kilnAlbedo /= max(1.0 - reflectivityOut.dielectricColorF0, vec3(0.001));
  #else
    kilnAlbedo *= 1.0 - reflectivityOut.metallic;
  #endif
  #ifdef ENVIRONMENTBRDF
    ${local('vec3')} kilnReflected =
      ${reflectance}(reflectivityOut.dielectricColorF0, vec3(reflectivityOut.specularWeight), environmentBrdf);
    #ifdef MS_BRDF_ENERGY_CONSERVATION
      kilnReflected *= getEnergyConservationFactor(reflectivityOut.dielectricColorF0, environmentBrdf);
    #endif
    kilnAlbedo *= 1.0 - kilnReflected;
  #endif
#endif
#if defined(SS_REFRACTION) && !defined(LEGACY_SPECULAR_ENERGY_CONSERVATION)
  kilnAlbedo *= subSurfaceOut.refractionOpacity;
#endif
#if defined(SHEEN) && defined(ENVIRONMENTBRDF)
  kilnAlbedo += sheenOut.sheenColor * getBRDFLookup(NdotV, sheenOut.sheenRoughness).b;
#endif
#ifdef CLEARCOAT
  kilnAlbedo *= clearcoatOut.conservationFactor;
#endif`;
}

const WITHOUT_AMBIENT_LIGHT = `
finalAmbient *= 0.0;
#if defined(REFLECTION) && !defined(UNLIT)
  finalIrradiance *= 0.0;
  #if defined(SHEEN) && defined(ENVIRONMENTBRDF)
    sheenOut.finalSheenRadianceScaled *= 0.0;
  #endif
#endif`;

function reflect({ local }: Dialect): string {
  return `
${local('vec3')} kilnNits = kilnBaked.reflectedNits * kilnBaked.occlusion * aoOut.ambientOcclusionColor;
#if defined(ENVIRONMENTBRDF) && defined(MS_BRDF_ENERGY_CONSERVATION)
  kilnNits *= coloredEnergyConservationFactor;
#endif
finalDiffuse += kilnNits * colorSpecularEnvironmentReflectance;
#ifdef CLEARCOAT
  finalDiffuse += (1.0 - clearcoatOut.conservationFactor) * kilnBaked.coatNits;
  finalDiffuse += clearcoatOut.clearCoatIntensity * kilnBaked.coatHighlightNits;
  #ifdef REFLECTION
    clearcoatOut.finalClearCoatRadianceScaled *= 0.0;
  #endif
#endif`;
}

// A lightmap holds direct light, and its own occlusion, so an occlusion texture does not darken it. Its texels times
// its level are irradiance over pi.
function shade(surface: Surface<unknown>, dialect: Dialect): string {
  const { local, inputs, uniforms } = dialect;
  const { kilnHasPage, kilnHasReflections } = surface.features;
  const page = `${inputs}vLightmapUV, PI * lightmapColor.rgb, PI * ${uniforms}vLightmapInfos.y`;
  return `
#ifdef UNLIT
  ${when(kilnHasPage, `finalDiffuse *= kilnPageLight(${page}).lux / PI;`)}
#else
  ${local('vec3')} kilnFront = geometricNormalW;
  #ifdef NORMAL
    kilnFront = normalize(${inputs}vNormalW);
  #endif
  ${local('vec4')} kilnCoat = vec4(normalW, 1.0);
  #ifdef CLEARCOAT
    kilnCoat = vec4(clearcoatOut.clearCoatNormalW, clearcoatOut.clearCoatRoughness);
  #endif
  ${local('KilnShading')} kilnBaked = kilnShade(${inputs}vPositionW, kilnFront, normalW, viewDirectionW,
    ${kilnHasPage ? page : 'vec2(0.0), vec3(0.0), 0.0'},
    roughness, specularEnvironmentR0, specularEnvironmentR90.g, kilnCoat.xyz, kilnCoat.w);
  ${findTheAlbedo(dialect)}
  finalDiffuse += kilnBaked.lux / PI * kilnAlbedo${when(!kilnHasPage, ' * aoOut.ambientOcclusionColor')} + kilnBaked.highlightNits;
  ${when(kilnHasReflections, reflect(dialect))}
  #ifdef REFLECTION
    finalRadianceScaled *= ${kilnHasReflections ? '0.0' : 'kilnBaked.occlusion'};
  #endif
#endif
${when(holdsBakedLight(surface), WITHOUT_AMBIENT_LIGHT)}
${when(kilnHasPage, 'lightmapColor *= 0.0;')}`;
}

export function fragmentCode(surface: Surface<unknown> | undefined, dialect: Dialect): Injected {
  const { local, inputs } = dialect;
  const { kilnHasPage, kilnHasReflections, kilnHasShadowMask } = surface?.features ?? {};
  const masks = Array.from({ length: MASKED_LIGHTS }, (_, i): [string, string] => [
    `CUSTOM_LIGHT${i}_COLOR`,
    when(kilnHasShadowMask, `diffuse${i} = vec4(diffuse${i}.rgb * kilnWeightOfLight(${i}, kilnMask), diffuse${i}.a);`),
  ]);
  const piece = `kilnPieceColour, ${inputs}vKilnModel, ${inputs}vKilnNormal`;
  return {
    [LIGHTMAP_VARYING]: when(kilnHasPage, 'centroid $1'),
    // A hemispheric light stands in for the sky, which the bake holds.
    '!=computeHemisphericDiffuseLighting': when(
      surface && holdsBakedLight(surface),
      '= 0.0 * computeHemisphericDiffuseLighting',
    ),
    ...Object.fromEntries(masks),
    CUSTOM_FRAGMENT_DEFINITIONS: when(surface?.glitter, glitterVaryings(dialect)),
    CUSTOM_FRAGMENT_UPDATE_ALPHA: when(
      surface?.glitter,
      `${local('vec3')} kilnPieceColour = surfaceAlbedo;\nsurfaceAlbedo = kilnWithFlecks(${piece});`,
    ),
    CUSTOM_FRAGMENT_BEFORE_LIGHTS:
      when(kilnHasReflections, `normalW *= kilnFacing(${inputs}vPositionW, viewDirectionW, normalW);\n`) +
      when(kilnHasShadowMask, `${local('vec4')} kilnMask = kilnShadowMask(${inputs}vLightmapUV);`),
    CUSTOM_FRAGMENT_BEFORE_FINALCOLORCOMPOSITION: surface ? shade(surface, dialect) : '',
    CUSTOM_FRAGMENT_BEFORE_FOG: when(surface?.glitter, `finalColor = kilnWithSparkles(finalColor, ${piece});`),
  };
}
