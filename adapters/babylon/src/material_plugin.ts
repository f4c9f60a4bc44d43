import type { Material } from '@babylonjs/core/Materials/material.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import { RegisterClass } from '@babylonjs/core/Misc/typeStore.js';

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

// With multisampling, a pixel on a triangle's edge is otherwise shaded outside it, where the UVs lead to other charts.
const SAMPLE_AT_CENTROID = { '!(varying vec2 (?:vLightmapUV|vMainUV[2-6]);)': 'centroid $1' };

// A hemispheric light stands in for the sky, which the lightmap holds. A key that starts with ! is a pattern.
const WITHOUT_HEMISPHERIC_LIGHT = {
  '!=computeHemisphericDiffuseLighting': '= 0.0 * computeHemisphericDiffuseLighting',
};

/** For a PBRMaterial whose lightmap, times its level, is irradiance over pi. */
export class KilnLightmapPlugin extends MaterialPluginBase {
  constructor(material: Material) {
    super(material, CLASS_NAME, 200, { KILN_LIGHTMAP: true }, true, true);
  }

  override getClassName(): string {
    return CLASS_NAME;
  }

  override isCompatible(language: ShaderLanguage): boolean {
    return language === ShaderLanguage.GLSL || language === ShaderLanguage.WGSL;
  }

  override getCustomCode(stage: string, language = ShaderLanguage.GLSL): Record<string, string> | null {
    const centroid = language === ShaderLanguage.GLSL ? SAMPLE_AT_CENTROID : {};
    if (stage !== 'fragment') return centroid;
    return {
      ...centroid,
      ...WITHOUT_HEMISPHERIC_LIGHT,
      CUSTOM_FRAGMENT_BEFORE_FINALCOLORCOMPOSITION: shadeByTheLightmap(language),
    };
  }
}

// So that a material's clone gets the plugin too.
RegisterClass(`BABYLON.${CLASS_NAME}`, KilnLightmapPlugin);
