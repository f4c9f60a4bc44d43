import { type Material, ShaderChunk, type Texture } from 'three';
import type { LightMask } from './light_mask.js';

/** Any of three.js's materials that take a lightmap. */
export type Lightmappable = Material & { lightMap: Texture | null; lightMapIntensity: number };

const masks = new WeakMap<Material, LightMask>();

// The bake holds the sky, so ambient light, probes and the environment's diffuse light must not add to it.
const ONLY_THE_LIGHTMAP = `
#include <lights_fragment_maps>
#if defined( RE_IndirectDiffuse ) && defined( USE_LIGHTMAP )
  irradiance = lightMapIrradiance;
#endif`;

// With multisampling, a pixel on a triangle's edge is otherwise shaded outside it, where the UVs lead to other charts.
function sampleAtCentroid(source: string, chunk: 'uv_pars_vertex' | 'uv_pars_fragment'): string {
  return source.replace(`#include <${chunk}>`, ShaderChunk[chunk].replace('varying vec2 vLightMapUv', 'centroid $&'));
}

/** Makes `material`, and any clone of it, take no light that its lightmap already holds. */
export function shieldFromBakedLight(material: Material, mask: LightMask): void {
  masks.set(material, mask);
  material.onBeforeRender = (_renderer, _scene, camera) => mask.setCamera(camera);
  material.onBeforeCompile = (shader) => {
    mask.patch(shader);
    shader.vertexShader = sampleAtCentroid(shader.vertexShader, 'uv_pars_vertex');
    shader.fragmentShader = sampleAtCentroid(shader.fragmentShader, 'uv_pars_fragment');
    shader.fragmentShader = shader.fragmentShader.replace('#include <lights_fragment_maps>', ONLY_THE_LIGHTMAP);
  };
  material.clone = function <M extends Material>(this: M): M {
    const clone = (Object.getPrototypeOf(this) as M).clone.call<M, [], M>(this);
    shieldFromBakedLight(clone, mask);
    return clone;
  };
  material.needsUpdate = true;
}

/** Gives `to` the baked light of `from`, for when you swap a loaded material for another. Returns `to`. */
export function copyLighting<To extends Lightmappable>(from: Material, to: To): To {
  const mask = masks.get(from);
  if (!mask) return to;
  to.lightMap = (from as Lightmappable).lightMap;
  to.lightMapIntensity = (from as Lightmappable).lightMapIntensity;
  shieldFromBakedLight(to, mask);
  return to;
}
