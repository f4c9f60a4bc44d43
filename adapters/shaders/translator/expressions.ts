import type { AstNode, FunctionCallNode, TernaryNode } from '@shaderfrog/glsl-parser/ast/index.js';
import { callBuiltIn, construct, operate } from './built_ins.js';
import {
  both,
  code,
  commonType,
  converted,
  elementOf,
  joined,
  matrixOf,
  shapeOf,
  type Value,
  vectorOf,
} from './types.js';

export interface Signature {
  name: string;
  result: string;
  parameters: { type: string; isReference: boolean }[];
}

/** What the names in an expression stand for. */
export interface Scope {
  variable(name: string): Value;
  /** Of a function or a struct's constructor. Undefined for any other name. */
  signature(name: string): Signature | undefined;
  member(struct: string, name: string): string;
  /** The name of a WGSL function that stands in for `select` on that type. */
  selector(type: string): string;
}

/** The word in an identifier, a keyword or a type's name. */
export function wordOf(node: AstNode): string {
  if (node.type === 'type_specifier') return wordOf(node.specifier);
  if (node.type === 'keyword') return node.token;
  if (node.type === 'identifier' || node.type === 'type_name') return node.identifier;
  throw new Error(`a ${node.type} is not a name`);
}

export function call({ name, result, parameters }: Signature, values: Value[]): Value {
  const passed = parameters.map(({ type, isReference }, i) => {
    const value = converted(values[i]!, type);
    return isReference ? { ...value, wgsl: `&${value.wgsl}` } : value;
  });
  return { type: result, ...code`${name}(${joined(passed, ', ')})` };
}

function translateCall(node: FunctionCallNode, scope: Scope): Value {
  const name = wordOf(node.identifier);
  const values = node.args.filter(({ type }) => type !== 'literal').map((each) => expression(each, scope));
  const signature = scope.signature(name);
  if (signature) return call(signature, values);
  return (shapeOf(name) ?? matrixOf(name)) ? construct(name, values) : callBuiltIn(name, values);
}

function postfixed(value: Value, node: AstNode, scope: Scope): Value {
  if (node.type === 'postfix') return postfixed(postfixed(value, node.expression, scope), node.postfix, scope);
  if (node.type === 'quantifier')
    return { type: elementOf(value.type), ...code`${value}[${expression(node.expression, scope)}]` };
  if (node.type !== 'field_selection') throw new Error(`a ${node.type} cannot follow a value`);
  const [name, shape] = [wordOf(node.selection), shapeOf(value.type)];
  const type = shape ? vectorOf(shape.scalar, name.length) : scope.member(value.type, name);
  return { type, ...code`${value}.${name}` };
}

// WGSL works out both sides, so neither may have a side effect.
function translateTernary(node: TernaryNode, scope: Scope): Value {
  const condition = expression(node.expression, scope);
  const sides = [node.left, node.right].map((side) => expression(side, scope));
  const type = shapeOf(sides[0]!.type) ? commonType(sides) : sides[0]!.type;
  const [yes, no] = sides.map((side) => converted(side, type)) as [Value, Value];
  if (!shapeOf(type)) return { type, ...code`${scope.selector(type)}(${no}, ${yes}, ${condition})` };
  const glsl = `(${condition.glsl} ? ${yes.glsl} : ${no.glsl})`;
  return { type, glsl, wgsl: `select(${no.wgsl}, ${yes.wgsl}, ${condition.wgsl})` };
}

export function expression(node: AstNode, scope: Scope): Value {
  switch (node.type) {
    case 'float_constant':
      return { type: 'float', glsl: node.token.replace(/f$/, ''), wgsl: node.token.replace(/f?$/, 'f') };
    case 'int_constant':
    case 'uint_constant':
      if (node.token.endsWith('u')) return { type: 'uint', ...both(node.token) };
      return { type: 'int', glsl: node.token, wgsl: `${node.token}i` };
    case 'bool_constant':
      return { type: 'bool', ...both(node.token) };
    case 'identifier':
      return scope.variable(node.identifier);
    case 'group':
      return expression(node.expression, scope);
    case 'unary': {
      const value = expression(node.expression, scope);
      return { type: value.type, ...code`(${node.operator.literal}${value})` };
    }
    case 'binary':
      return operate(node.operator.literal, expression(node.left, scope), expression(node.right, scope));
    case 'ternary':
      return translateTernary(node, scope);
    case 'postfix':
      return postfixed(expression(node.expression, scope), node.postfix, scope);
    case 'function_call':
      return translateCall(node, scope);
    default:
      throw new Error(`a ${node.type} cannot be translated`);
  }
}
