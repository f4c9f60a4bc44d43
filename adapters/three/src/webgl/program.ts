import type { Camera, Texture, WebGLProgramParametersWithUniforms } from 'three';
import type { Surface } from '../../../shared/baked_file.js';
import { declaredInGlsl, type Features, link } from '../../../shared/linker.js';
import type { PlacedLevel } from '../placed_level.js';

/** What a material is being drawn with. It changes between draws. */
export interface Current {
  placed?: PlacedLevel;
  surface?: Surface<Texture>;
  camera?: Camera;
}

/** Puts the declarations that each stage calls for before it, and makes their uniforms read `current`. */
export function linkInto(shader: WebGLProgramParametersWithUniforms, features: Features, current: Current): void {
  for (const stage of ['vertexShader', 'fragmentShader'] as const) {
    const linked = link(shader[stage], features, 'glsl');
    shader[stage] = declaredInGlsl(linked) + shader[stage];
    const read = (name: string, get: () => unknown): void => {
      shader.uniforms[name] = Object.defineProperty({ value: null }, 'value', { get });
    };
    for (const name of linked.uniforms) read(name, () => current.placed?.level.uniform(current.surface, name));
    for (const name of linked.textures) read(name, () => current.placed?.level.texture(current.surface, name));
  }
}
