// GLSL's types, by their names. An array's name ends in its length, as in `vec3[9]`.

export type Scalar = 'float' | 'int' | 'uint' | 'bool';

/** The same text in both languages. */
export interface Code {
  glsl: string;
  wgsl: string;
}

export interface Value extends Code {
  type: string;
}

const PREFIXES: Record<Scalar, string> = { float: '', int: 'i', uint: 'u', bool: 'b' };
const WGSL_SCALARS: Record<Scalar, string> = { float: 'f32', int: 'i32', uint: 'u32', bool: 'bool' };

export const both = (text: string): Code => ({ glsl: text, wgsl: text });

/** A template whose `Code` parts are filled in for each language. */
export function code(strings: TemplateStringsArray, ...parts: (Code | string)[]): Code {
  const fill = (language: keyof Code): string =>
    String.raw({ raw: strings }, ...parts.map((part) => (typeof part === 'string' ? part : part[language])));
  return { glsl: fill('glsl'), wgsl: fill('wgsl') };
}

export function joined(parts: Code[], separator: string): Code {
  return { glsl: parts.map(({ glsl }) => glsl).join(separator), wgsl: parts.map(({ wgsl }) => wgsl).join(separator) };
}

/** Undefined unless the type is a scalar or a vector. */
export function shapeOf(type: string): { scalar: Scalar; size: number } | undefined {
  if (type in PREFIXES) return { scalar: type as Scalar, size: 1 };
  const [, prefix, size] = /^([iub]?)vec([234])$/.exec(type) ?? [];
  const scalar = (Object.keys(PREFIXES) as Scalar[]).find((each) => PREFIXES[each] === prefix);
  return scalar && { scalar, size: Number(size) };
}

export function vectorOf(scalar: Scalar, size: number): string {
  return size === 1 ? scalar : `${PREFIXES[scalar]}vec${size}`;
}

export function matrixOf(type: string): { columns: number; rows: number } | undefined {
  const [, columns, rows = columns] = /^mat([234])(?:x([234]))?$/.exec(type) ?? [];
  return columns ? { columns: Number(columns), rows: Number(rows) } : undefined;
}

/** What indexing a value of that type gives. */
export function elementOf(type: string): string {
  const matrix = matrixOf(type);
  return matrix ? vectorOf('float', matrix.rows) : (shapeOf(type)?.scalar ?? type.replace(/\[\d+\]$/, ''));
}

export function typeName(type: string): Code {
  const [shape, matrix, length] = [shapeOf(type), matrixOf(type), /\[(\d+)\]$/.exec(type)?.[1]];
  let wgsl = type;
  if (shape) wgsl = shape.size === 1 ? WGSL_SCALARS[shape.scalar] : `vec${shape.size}<${WGSL_SCALARS[shape.scalar]}>`;
  if (matrix) wgsl = `mat${matrix.columns}x${matrix.rows}<f32>`;
  if (length) wgsl = `array<${typeName(elementOf(type)).wgsl}, ${length}>`;
  return { glsl: type, wgsl };
}

/** Spells out a conversion or a broadcast, which GLSL often leaves implicit and WGSL never does. */
export function converted(value: Value, type: string): Value {
  if (value.type === type) return value;
  const [from, to] = [shapeOf(value.type), shapeOf(type)];
  if (!from || !to || (from.size !== to.size && from.size !== 1)) throw new Error(`${value.type} is not ${type}`);
  return { type, ...code`${typeName(type)}(${from.size < to.size ? converted(value, to.scalar) : value})` };
}

/** The scalar or vector type that all of these convert to. */
export function commonType(values: Value[]): string {
  const shapes = values.map(({ type }) => shapeOf(type));
  const scalar = (['float', 'uint', 'int'] as const).find((each) => shapes.some((shape) => shape?.scalar === each));
  return vectorOf(scalar ?? 'bool', Math.max(...shapes.map((shape) => shape?.size ?? 1)));
}
