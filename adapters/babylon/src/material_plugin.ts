import type { Material } from '@babylonjs/core/Materials/material.js';
import type { MaterialDefines } from '@babylonjs/core/Materials/materialDefines.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import { RegisterClass } from '@babylonjs/core/Misc/typeStore.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { RECTANGLE_ATTRIBUTE } from './rectangles.js';

const CLASS_NAME = 'KilnLightmapPlugin';

// Babylon.js adds a lightmap to the final colour without the albedo. This makes it the diffuse light instead, in place
// of the environment's, under the same layers as glTF puts over the diffuse one. The occlusion texture is not among
// them: the lightmap holds direct light, and its own occlusion.
function shadeByTheLightmap(language: ShaderLanguage): string {
  const [vec3, reflectance] =
    language === ShaderLanguage.WGSL
      ? ['var', 'getReflectanceFromBRDFWithEnvLookup']
      : ['vec3', 'getReflectanceFromBRDFLookup'];
  return `
#ifdef LIGHTMAP
  #ifdef UNLIT
    finalDiffuse *= lightmapColor.rgb;
  #else
    ${vec3} kilnAlbedo = surfaceAlbedo;
    #ifdef METALLICWORKFLOW
      #ifdef LEGACY_SPECULAR_ENERGY_CONSERVATION
        kilnAlbedo /= max(1.0 - reflectivityOut.dielectricColorF0, vec3(0.001));
      #else
        kilnAlbedo *= 1.0 - reflectivityOut.metallic;
      #endif
      #ifdef ENVIRONMENTBRDF
        ${vec3} kilnReflected =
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
      #ifdef REFLECTION
        sheenOut.finalSheenRadianceScaled *= 0.0;
      #endif
    #endif
    #ifdef CLEARCOAT
      kilnAlbedo *= clearcoatOut.conservationFactor;
    #endif
    finalDiffuse += lightmapColor.rgb * kilnAlbedo;
    #ifdef REFLECTION
      finalIrradiance *= 0.0;
    #endif
  #endif
  finalAmbient *= 0.0;
  lightmapColor *= 0.0;
#endif`;
}

// The lightmap reads a UV set's own varying, unless its texture has a transform.
function applyTheRectangle(language: ShaderLanguage): Record<string, string> {
  const wgsl = language === ShaderLanguage.WGSL;
  const rectangle = (wgsl ? 'vertexInputs.' : '') + RECTANGLE_ATTRIBUTE;
  const cases = ['vLightmapUV', ...[1, 2, 3, 4, 5, 6].map((set) => `vMainUV${set}`)].map((name, direct) => {
    const uv = (wgsl ? 'vertexOutputs.' : '') + name;
    return `#if LIGHTMAPDIRECTUV == ${direct}\n${uv} = ${uv} * ${rectangle}.zw + ${rectangle}.xy;\n#endif`;
  });
  const declaration = wgsl ? `${RECTANGLE_ATTRIBUTE}: vec4f` : `vec4 ${RECTANGLE_ATTRIBUTE}`;
  return {
    CUSTOM_VERTEX_DEFINITIONS: `#ifdef KILN_RECTANGLE\nattribute ${declaration};\n#endif`,
    CUSTOM_VERTEX_MAIN_END: `#if defined(KILN_RECTANGLE) && defined(LIGHTMAP)\n${cases.join('\n')}\n#endif`,
  };
}

// With multisampling, a pixel on a triangle's edge is otherwise shaded outside it, where the UVs lead to other charts.
const SAMPLE_AT_CENTROID = { '!(varying vec2 (?:vLightmapUV|vMainUV[2-6]);)': 'centroid $1' };

// A hemispheric light stands in for the sky, which the lightmap holds. A key that starts with ! is a pattern.
const WITHOUT_HEMISPHERIC_LIGHT = {
  '!=computeHemisphericDiffuseLighting': '= 0.0 * computeHemisphericDiffuseLighting',
};

/** For a PBRMaterial whose lightmap, times its level, is irradiance over pi. */
export class KilnLightmapPlugin extends MaterialPluginBase {
  constructor(material: Material) {
    super(material, CLASS_NAME, 200, { KILN_LIGHTMAP: true, KILN_RECTANGLE: false }, true, true);
  }

  override getClassName(): string {
    return CLASS_NAME;
  }

  override isCompatible(language: ShaderLanguage): boolean {
    return language === ShaderLanguage.GLSL || language === ShaderLanguage.WGSL;
  }

  override prepareDefines(defines: MaterialDefines, _scene: Scene, mesh: AbstractMesh): void {
    defines.KILN_RECTANGLE = mesh.isVerticesDataPresent(RECTANGLE_ATTRIBUTE);
  }

  override getAttributes(attributes: string[], _scene: Scene, mesh: AbstractMesh): void {
    if (mesh.isVerticesDataPresent(RECTANGLE_ATTRIBUTE)) attributes.push(RECTANGLE_ATTRIBUTE);
  }

  override getCustomCode(stage: string, language = ShaderLanguage.GLSL): Record<string, string> | null {
    const centroid = language === ShaderLanguage.GLSL ? SAMPLE_AT_CENTROID : {};
    if (stage !== 'fragment') return { ...centroid, ...applyTheRectangle(language) };
    return {
      ...centroid,
      ...WITHOUT_HEMISPHERIC_LIGHT,
      CUSTOM_FRAGMENT_BEFORE_FINALCOLORCOMPOSITION: shadeByTheLightmap(language),
    };
  }
}

// So that a material's clone gets the plugin too.
RegisterClass(`BABYLON.${CLASS_NAME}`, KilnLightmapPlugin);
