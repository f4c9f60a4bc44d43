// Gathers the shader code that a material needs, from the library that shaders/translator has made.
import { DECLARATIONS, UNIFORMS } from './shaders.generated.js';

type Named<Type> = { [Name in keyof typeof UNIFORMS]: (typeof UNIFORMS)[Name] extends Type ? Name : never };
type NamesOf<Type> = Named<Type>[keyof typeof UNIFORMS];

/** Switches that choose which code is linked. */
export type Features = Partial<Record<NamesOf<'bool'>, boolean>>;
export type UniformName = NamesOf<'vec4' | 'mat4'>;
export type TextureName = NamesOf<`${string}sampler${string}`>;
export type Language = 'glsl' | 'wgsl';

export interface Linked {
  /** It declares neither of the below. In WGSL, a texture's sampler has its name and then `Sampler`. */
  code: string;
  uniforms: UniformName[];
  textures: TextureName[];
}

const NAMES = /\b[kK]iln\w+/g;

export const typeOf = (name: UniformName | TextureName): string => UNIFORMS[name];

function namesOf<Name>(pattern: RegExp): Name[] {
  return Object.entries(UNIFORMS).flatMap(([name, type]) => (pattern.test(type) ? [name as Name] : []));
}

const FEATURE_NAMES = namesOf<keyof Features>(/bool/);
export const UNIFORM_NAMES = namesOf<UniformName>(/^(vec|mat)/);
export const TEXTURE_NAMES = namesOf<TextureName>(/sampler/);

/** A number that tells any two sets of features apart, for an engine's cache of shaders. */
export function keyOf(features: Features): number {
  return FEATURE_NAMES.reduce((key, name) => 2 * key + (features[name] ? 1 : 0), 0);
}

function resolve(source: string, features: Features): string {
  const isOn = (name: string): boolean => features[name as keyof Features] ?? false;
  const open: boolean[] = [];
  const kept = source.split('\n').filter((line) => {
    if (line.startsWith('#if ')) open.push(isOn(line.slice(4)));
    else if (line === '#else') open.push(!open.pop());
    else if (line === '#endif') open.pop();
    else return open.every(Boolean);
    return false;
  });
  return kept.join('\n').replace(/\bkiln(Has|Is)\w+/g, (name) => (name in UNIFORMS ? String(isOn(name)) : name));
}

/** The declarations that the code in `caller` needs, each before its first use. */
export function link(caller: string, features: Features, language: Language): Linked {
  // A fragment shader's integers may otherwise have 16 bits.
  const linked: Linked = { code: language === 'glsl' ? 'precision highp int;\n' : '', uniforms: [], textures: [] };
  const seen = new Set<string>();
  const gather = (source: string): void => {
    for (const name of source.match(NAMES) ?? []) {
      if (seen.has(name)) continue;
      seen.add(name);
      const declaration = DECLARATIONS[name];
      if (declaration) {
        const own = resolve(declaration[language], features);
        gather(own);
        linked.code += `${own}\n`;
      } else if (name in UNIFORMS) {
        (typeOf(name as TextureName).includes('sampler') ? linked.textures : linked.uniforms).push(name as never);
      }
    }
  };
  gather(caller);
  return linked;
}

/** For an engine that takes plain GLSL. */
export function declaredInGlsl({ code, uniforms, textures }: Linked): string {
  return [...uniforms, ...textures].map((name) => `uniform highp ${typeOf(name)} ${name};\n`).join('') + code;
}
