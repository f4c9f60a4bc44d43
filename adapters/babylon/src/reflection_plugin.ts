// Baked reflections and highlights, in place of the environment's reflections.
import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { MaterialDefines } from '@babylonjs/core/Materials/materialDefines.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import type { RenderTargetTexture } from '@babylonjs/core/Materials/Textures/renderTargetTexture.js';
import type { UniformBuffer } from '@babylonjs/core/Materials/uniformBuffer.js';
import { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { SmartArray } from '@babylonjs/core/Misc/smartArray.js';
import { RegisterClass } from '@babylonjs/core/Misc/typeStore.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Triple } from '../../shared/format.js';
import { READ_REFLECTIONS } from '../../shared/reflections.js';
import type { Mirrors } from './mirrors.js';

const CLASS_NAME = 'KilnReflectionPlugin';

export interface ReflectionSources {
  records: BaseTexture;
  atlas: BaseTexture;
  counts: Triple;
  worldFromBake: () => Matrix;
  /** Of the material's page, if it has one. */
  maps?: BaseTexture;
  /** Only for a material that is on a mirror. */
  mirrors?: Mirrors;
}

// Where triangles are wound against their normals, the surface would otherwise reflect as if seen edge on.
const FACE_THE_EYE = `
#ifdef KILN_REFLECTIONS
  vec3 kilnFace = cross(dFdx(vPositionW), dFdy(vPositionW));
  if (dot(kilnFace, normalW) * dot(kilnFace, viewDirectionW) < 0.0) normalW = -normalW;
#endif`;

// It runs before the lightmap's plugin, which uses up `lightmapColor`.
const REFLECT = `
#if defined(KILN_REFLECTIONS) && !defined(UNLIT) && defined(ENVIRONMENTBRDF)
  vec3 kilnPosition = (kilnBakeFromWorld * vec4(vPositionW, 1.0)).xyz;
  vec3 kilnNormal = normalize(mat3(kilnBakeFromWorld) * normalW);
  vec3 kilnSurfaceNormal = normalize(mat3(kilnBakeFromWorld) * faceforward(geometricNormalW, -normalW, geometricNormalW));
  vec3 kilnTowardsEye = normalize(mat3(kilnBakeFromWorld) * viewDirectionW);
  #if defined(KILN_SPECULAR_MAPS) && defined(LIGHTMAP)
    KilnSpecular kilnSpecular = kilnSpecularAt(kilnPosition, vLightmapUV);
    vec3 kilnLux = kilnPi * lightmapColor.rgb;
  #else
    KilnSpecular kilnSpecular = kilnSpecularInBoxes(kilnPosition, kilnSurfaceNormal);
    vec3 kilnLux = vec3(-1.0);
  #endif
  vec3 kilnNits = kilnReflectedNits(kilnSpecular, kilnNormal, kilnTowardsEye, roughness, kilnLux);
  #ifdef KILN_MIRROR
    kilnNits = kilnMirroredOr(kilnNits, kilnPosition, kilnSurfaceNormal, kilnNormal);
  #endif
  #ifdef MS_BRDF_ENERGY_CONSERVATION
    kilnNits *= coloredEnergyConservationFactor;
  #endif
  finalDiffuse += kilnNits * colorSpecularEnvironmentReflectance;
  finalDiffuse += kilnHighlightNits(kilnSpecular, kilnNormal, kilnTowardsEye, roughness, specularEnvironmentR0, specularEnvironmentR90.g);
  #ifdef REFLECTION
    finalRadianceScaled *= 0.0;
  #endif
  #ifdef CLEARCOAT
    vec3 kilnCoatNormal = normalize(mat3(kilnBakeFromWorld) * clearcoatOut.clearCoatNormalW);
    finalDiffuse += (1.0 - clearcoatOut.conservationFactor) * kilnReflectedNits(kilnSpecular, kilnCoatNormal, kilnTowardsEye, clearcoatOut.clearCoatRoughness, kilnLux);
    finalDiffuse += clearcoatOut.clearCoatIntensity * kilnHighlightNits(kilnSpecular, kilnCoatNormal, kilnTowardsEye, clearcoatOut.clearCoatRoughness, vec3(0.04), 1.0);
    #ifdef REFLECTION
      clearcoatOut.finalClearCoatRadianceScaled *= 0.0;
    #endif
  #endif
#endif`;

const bakeFromWorld = new Matrix();

/** For a PBRMaterial whose shaders are GLSL. */
export class KilnReflectionPlugin extends MaterialPluginBase {
  constructor(
    material: Material,
    private sources?: ReflectionSources,
  ) {
    super(material, CLASS_NAME, 190, { KILN_REFLECTIONS: false, KILN_SPECULAR_MAPS: false, KILN_MIRROR: false });
    this.registerForExtraEvents = true;
    this._enable(true);
  }

  override getClassName(): string {
    return CLASS_NAME;
  }

  override copyTo(plugin: MaterialPluginBase): void {
    (plugin as KilnReflectionPlugin).sources = this.sources;
  }

  override prepareDefines(defines: MaterialDefines): void {
    defines.KILN_REFLECTIONS = this.sources !== undefined;
    defines.KILN_SPECULAR_MAPS = this.sources?.maps !== undefined;
    defines.KILN_MIRROR = this.sources?.mirrors !== undefined;
  }

  override getSamplers(samplers: string[]): void {
    samplers.push('kilnSpecularRecords', 'kilnReflectionAtlas', 'kilnSpecularMaps', 'kilnMirror');
  }

  override getUniforms(): { externalUniforms: string[] } {
    const ofMirror = ['kilnMirrorPlane', 'kilnMirrorTolerance', 'kilnMirrorFromBake'];
    return { externalUniforms: ['kilnBakeFromWorld', 'kilnReflectionCounts', ...ofMirror] };
  }

  override hardBindForSubMesh(
    _buffer: UniformBuffer,
    _scene: Scene,
    _engine: AbstractEngine,
    { effect }: SubMesh,
  ): void {
    if (!this.sources || !effect) return;
    const { records, atlas, maps, counts, mirrors, worldFromBake } = this.sources;
    effect.setTexture('kilnSpecularRecords', records);
    effect.setTexture('kilnReflectionAtlas', atlas);
    if (maps) effect.setTexture('kilnSpecularMaps', maps);
    effect.setFloat3('kilnReflectionCounts', ...counts);
    effect.setMatrix('kilnBakeFromWorld', worldFromBake().invertToRef(bakeFromWorld));
    mirrors?.bind(effect);
  }

  override hasRenderTargetTextures(): boolean {
    return this.sources?.mirrors !== undefined;
  }

  override fillRenderTargetTextures(targets: SmartArray<RenderTargetTexture>): void {
    if (this.sources?.mirrors?.isInView) targets.push(this.sources.mirrors.texture);
  }

  override getCustomCode(stage: string): Record<string, string> | null {
    if (stage !== 'fragment') return null;
    return {
      CUSTOM_FRAGMENT_DEFINITIONS: `uniform mat4 kilnBakeFromWorld;\n${READ_REFLECTIONS}`,
      CUSTOM_FRAGMENT_BEFORE_LIGHTS: FACE_THE_EYE,
      CUSTOM_FRAGMENT_BEFORE_FINALCOLORCOMPOSITION: REFLECT,
    };
  }
}

// So that a material's clone gets the plugin too.
RegisterClass(`BABYLON.${CLASS_NAME}`, KilnReflectionPlugin);
