// A material plugin whose code calls Kiln's shader library, in GLSL or in WGSL.
import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import type { UniformBuffer } from '@babylonjs/core/Materials/uniformBuffer.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Surface } from '../../shared/baked_file.js';
import type { Level } from '../../shared/level.js';
import {
  declaredInGlsl,
  type Features,
  link,
  type Linked,
  TEXTURE_NAMES,
  UNIFORM_NAMES,
  type TextureName,
  typeOf,
  type UniformName,
} from '../../shared/linker.js';

/** The words in which the two languages differ, as far as a plugin's own code goes. */
export interface Dialect {
  isWgsl: boolean;
  /** The start of a local variable's declaration. */
  local: (type: string) => string;
  /** The declaration of a varying or an attribute of that many floats. */
  declare: (kind: 'varying' | 'attribute', name: string, size: number) => string;
  /** Prefixes. */
  attributes: string;
  outputs: string;
  inputs: string;
  uniforms: string;
}

/** By the points of Babylon.js's shader where it goes. A key that starts with ! is a pattern, which it replaces. */
export type Injected = Record<string, string>;

const GLSL: Dialect = {
  isWgsl: false,
  local: (type) => type,
  declare: (kind, name, size) => `${kind} vec${size} ${name};\n`,
  ...{ attributes: '', outputs: '', inputs: '', uniforms: '' },
};

const WGSL: Dialect = {
  isWgsl: true,
  local: () => 'var',
  declare: (kind, name, size) => `${kind} ${name}: vec${size}f;\n`,
  ...{ attributes: 'vertexInputs.', outputs: 'vertexOutputs.', inputs: 'fragmentInputs.', uniforms: 'uniforms.' },
};

const WGSL_TYPES: Record<string, string> = {
  vec4: 'vec4f',
  mat4: 'mat4x4f',
  sampler2D: 'texture_2d<f32>',
  sampler2DArray: 'texture_2d_array<f32>',
  usampler2D: 'texture_2d<u32>',
};

function declaredInWgsl({ code, uniforms, textures }: Linked): string {
  const lines = [
    ...uniforms.map((name) => `uniform ${name}: ${WGSL_TYPES[typeOf(name)]};`),
    ...textures.map((name) => `var ${name}: ${WGSL_TYPES[typeOf(name)]};`),
    ...textures.filter((name) => code.includes(`${name}Sampler`)).map((name) => `var ${name}Sampler: sampler;`),
    code.replace(/\bkiln\w+/g, (name) => (uniforms.includes(name as UniformName) ? `uniforms.${name}` : name)),
  ];
  return lines.join('\n');
}

export abstract class LinkedPlugin extends MaterialPluginBase {
  /** Babylon.js asks for the code once for each point, and first from its own constructor. */
  declare private cache?: Map<string, Injected>;

  constructor(material: Material, name: string, defines: Record<string, number | boolean>) {
    super(material, name, 200, defines);
    this.registerForExtraEvents = true;
    this._enable(true);
  }

  /** It must name the same points whatever the plugin's state. */
  protected abstract inject(stage: 'vertex' | 'fragment', dialect: Dialect): Injected;
  protected abstract features(): Features;
  /** Brings the uniforms up to date for one mesh. */
  protected abstract prepare(
    mesh: AbstractMesh,
  ): { level: Level<BaseTexture>; surface?: Surface<BaseTexture> } | undefined;

  /** To be called when `inject` or `features` may give something new. */
  protected forgetCode(): void {
    this.cache = undefined;
  }

  override isCompatible(language: ShaderLanguage): boolean {
    return language === ShaderLanguage.GLSL || language === ShaderLanguage.WGSL;
  }

  override getSamplers(samplers: string[]): void {
    samplers.push(...TEXTURE_NAMES);
  }

  override getUniforms(): { externalUniforms: string[] } {
    return { externalUniforms: UNIFORM_NAMES };
  }

  override getCustomCode(stage: string, language = ShaderLanguage.GLSL): Injected {
    const cached = this.cache?.get(stage);
    if (cached) return cached;
    const isWgsl = language === ShaderLanguage.WGSL;
    const injected = this.inject(stage === 'vertex' ? 'vertex' : 'fragment', isWgsl ? WGSL : GLSL);
    const linked = link(Object.values(injected).join(), this.features(), isWgsl ? 'wgsl' : 'glsl');
    const point = `CUSTOM_${stage.toUpperCase()}_DEFINITIONS`;
    injected[point] = `${injected[point] ?? ''}\n${(isWgsl ? declaredInWgsl : declaredInGlsl)(linked)}`;
    (this.cache ??= new Map()).set(stage, injected);
    return injected;
  }

  override hardBindForSubMesh(_buffer: UniformBuffer, _scene: Scene, _engine: AbstractEngine, subMesh: SubMesh): void {
    const { effect } = subMesh;
    const { level, surface } = this.prepare(subMesh.getMesh()) ?? {};
    if (!effect || !level) return;
    for (const name of effect.getSamplers()) {
      if (name.startsWith('kiln')) effect.setTexture(name, level.texture(surface, name as TextureName) ?? null);
    }
    for (const name of UNIFORM_NAMES) {
      const value = level.uniform(surface, name) as Float32Array | undefined;
      if (value?.length === 16) effect.setMatrices(name, value);
      else if (value) effect.setFloat4(name, value[0]!, value[1]!, value[2]!, value[3]!);
    }
  }
}
