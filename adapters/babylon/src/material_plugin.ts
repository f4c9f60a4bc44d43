import type { Material } from '@babylonjs/core/Materials/material.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import { RegisterClass } from '@babylonjs/core/Misc/typeStore.js';

const CLASS_NAME = 'KilnLightmapPlugin';

// Babylon.js adds a lightmap to the final colour without the albedo. This makes it the diffuse light instead, in place
// of the environment's. It is valid GLSL and WGSL alike.
const SHADE_BY_THE_LIGHTMAP = `
#ifdef LIGHTMAP
  #ifdef UNLIT
    finalDiffuse *= lightmapColor.rgb;
  #else
    finalDiffuse += lightmapColor.rgb * surfaceAlbedo * aoOut.ambientOcclusionColor;
    #ifdef REFLECTION
      finalIrradiance *= 0.0;
    #endif
  #endif
  finalAmbient *= 0.0;
  lightmapColor *= 0.0;
#endif`;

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

  override getCustomCode(stage: string): Record<string, string> | null {
    return stage === 'fragment' ? { CUSTOM_FRAGMENT_BEFORE_FINALCOLORCOMPOSITION: SHADE_BY_THE_LIGHTMAP } : null;
  }
}

// So that a material's clone gets the plugin too.
RegisterClass(`BABYLON.${CLASS_NAME}`, KilnLightmapPlugin);
