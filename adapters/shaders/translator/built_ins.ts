// The constructors, functions and operators of GLSL that Kiln's shaders use.
import {
  both,
  code,
  commonType,
  converted,
  elementOf,
  joined,
  matrixOf,
  shapeOf,
  typeName,
  type Value,
  vectorOf,
} from './types.js';

const COMPONENTWISE = new Set(
  'abs ceil clamp cos cross exp exp2 floor fract log2 max min mix normalize pow reflect round sign sin smoothstep sqrt step'.split(
    ' ',
  ),
);
const RENAMED: Record<string, string> = { dFdx: 'dpdx', dFdy: 'dpdy', inversesqrt: 'inverseSqrt' };
const COMPARISONS: Record<string, string> = { equal: '==', lessThan: '<' };
const BIT_CASTS: Record<string, 'float' | 'uint'> = { floatBitsToUint: 'uint', uintBitsToFloat: 'float' };

const sizeOf = ({ type }: Value): number => shapeOf(type)?.size ?? 1;

function constructMatrix(type: string, columns: number, rows: number, [first, ...more]: Value[]): Value {
  const column = vectorOf('float', rows);
  if (first?.type !== 'float') return { type, ...code`${typeName(type)}(${joined([first!, ...more], ', ')})` };
  const zero = { type: 'float', ...both('0.0') };
  const diagonal = Array.from({ length: columns }, (_, c) =>
    construct(
      column,
      Array.from({ length: rows }, (_, r) => (r === c ? first : zero)),
    ),
  );
  return { type, glsl: `${type}(${first.glsl})`, wgsl: `${typeName(type).wgsl}(${joined(diagonal, ', ').wgsl})` };
}

export function construct(type: string, values: Value[]): Value {
  const matrix = matrixOf(type);
  if (matrix) return constructMatrix(type, matrix.columns, matrix.rows, values);
  const { scalar, size } = shapeOf(type)!;
  const parts = values.map((value) => {
    const kept = Math.min(sizeOf(value), size);
    const cut = { type: vectorOf(shapeOf(value.type)!.scalar, kept), ...code`${value}.${'xyzw'.slice(0, kept)}` };
    return converted(kept < sizeOf(value) ? cut : value, vectorOf(scalar, kept));
  });
  return parts.length === 1 ? converted(parts[0]!, type) : { type, ...code`${typeName(type)}(${joined(parts, ', ')})` };
}

// A texture's sampler has its name and then `Sampler`.
function readTexture(name: string, [texture, at, level]: [Value, Value, Value]): Omit<Value, 'glsl'> {
  const layered = texture.type.endsWith('Array');
  if (name === 'textureSize') {
    const size = `vec2<i32>(textureDimensions(${texture.wgsl}))`;
    return layered
      ? { type: 'ivec3', wgsl: `vec3<i32>(${size}, i32(textureNumLayers(${texture.wgsl})))` }
      : { type: 'ivec2', wgsl: size };
  }
  const place = layered ? `${at.wgsl}.xy, i32(${at.wgsl}.z)` : at.wgsl;
  const start = name === 'texelFetch' ? 'textureLoad(' : 'textureSampleLevel(';
  const sampler = name === 'texelFetch' ? '' : `${texture.wgsl}Sampler, `;
  const type = texture.type.startsWith('u') ? 'uvec4' : 'vec4';
  return { type, wgsl: `${start}${texture.wgsl}, ${sampler}${place}, ${level.wgsl})` };
}

export function callBuiltIn(name: string, values: Value[]): Value {
  const [a, b, c] = values as [Value, Value, Value];
  const glsl = `${name}(${joined(values, ', ').glsl})`;
  const [comparison, cast] = [COMPARISONS[name], BIT_CASTS[name]];
  if (['textureLod', 'texelFetch', 'textureSize'].includes(name)) return { glsl, ...readTexture(name, [a, b, c]) };
  if (comparison) return { type: vectorOf('bool', sizeOf(a)), glsl, wgsl: `(${a.wgsl} ${comparison} ${b.wgsl})` };
  if (cast) {
    const type = vectorOf(cast, sizeOf(a));
    return { type, glsl, wgsl: `bitcast<${typeName(type).wgsl}>(${a.wgsl})` };
  }
  if (name === 'mix' && shapeOf(c.type)?.scalar === 'bool')
    return { type: a.type, glsl, wgsl: `select(${joined(values, ', ').wgsl})` };
  if (name === 'mod') return { type: a.type, glsl, wgsl: `(${a.wgsl} - ${b.wgsl} * floor(${a.wgsl} / ${b.wgsl}))` };
  if (name === 'transpose') {
    const { columns, rows } = matrixOf(a.type)!;
    return { type: `mat${rows}x${columns}`, ...code`transpose(${a})` };
  }
  if (['dot', 'length', 'distance'].includes(name)) return { type: 'float', ...code`${name}(${joined(values, ', ')})` };
  if (!COMPONENTWISE.has(name) && !(name in RENAMED)) throw new Error(`there is no function ${name}`);
  const type = commonType(values);
  const alike = values.map((value) => converted(value, type));
  return { type, ...code`${{ glsl: name, wgsl: RENAMED[name] ?? name }}(${joined(alike, ', ')})` };
}

/** The operands of a binary operator, as both languages take them, and the type of its result. */
export function operands(operator: string, left: Value, right: Value): [Value, Value, string] {
  const [first, second] = [matrixOf(left.type), matrixOf(right.type)];
  if (first) return [left, right, sizeOf(right) > 1 ? elementOf(left.type) : left.type];
  if (second) return [left, right, sizeOf(left) > 1 ? vectorOf('float', second.columns) : right.type];
  if (operator === '<<' || operator === '>>')
    return [left, converted(right, vectorOf('uint', sizeOf(left))), left.type];
  const type = commonType([left, right]);
  return [converted(left, type), converted(right, type), /^([<>]=?|[=!]=)$/.test(operator) ? 'bool' : type];
}

export function operate(operator: string, left: Value, right: Value): Value {
  const [a, b, type] = operands(operator, left, right);
  const { glsl, wgsl } = code`(${a} ${operator} ${b})`;
  const reduced = sizeOf(a) === 1 ? '' : operator === '==' ? 'all' : operator === '!=' ? 'any' : '';
  return { type, glsl, wgsl: reduced + wgsl };
}
