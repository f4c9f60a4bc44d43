import type {
  ArraySpecifierNode,
  AstNode,
  DeclarationNode,
  FullySpecifiedTypeNode,
  FunctionNode,
  Program,
  StructNode,
  TypeSpecifierNode,
} from '@shaderfrog/glsl-parser/ast/index.js';
import { expression, type Signature, wordOf } from './expressions.js';
import { FunctionTranslator, type Globals } from './statements.js';
import { both, type Code, code, converted, joined, typeName, type Value } from './types.js';

interface Variable {
  declared: FullySpecifiedTypeNode;
  declaration: DeclarationNode;
}

const capitalised = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);

/** Every global name gets a prefix, since it shares a shader with an engine's own. */
function prefixed(name: string): string {
  return /^kiln/i.test(name) ? name : /^[A-Z]/.test(name) ? `Kiln${name}` : `kiln${capitalised(name)}`;
}

/** Translates a program's declarations as they are asked for, along with all that they use. */
export class Library implements Globals {
  /** Functions, structs and constants, by their new names. */
  readonly declarations = new Map<string, Code>();
  /** The type of each. A `bool` is a feature. */
  readonly uniforms = new Map<string, string>();
  private readonly functions = new Map<string, FunctionNode>();
  private readonly structs = new Map<string, StructNode>();
  private readonly variables = new Map<string, Variable>();

  constructor({ program }: Program) {
    for (const node of program) {
      if (node.type === 'function') this.functions.set(wordOf(node.prototype.header.name), node);
      if (node.type !== 'declaration_statement' || node.declaration.type !== 'declarator_list') continue;
      const { specified_type: declared, declarations } = node.declaration;
      const { specifier } = declared.specifier;
      if (specifier.type === 'struct') this.structs.set(prefixed(wordOf(specifier.typeName)), specifier);
      for (const declaration of declarations) {
        if (declaration.identifier) this.variables.set(wordOf(declaration.identifier), { declared, declaration });
      }
    }
    const names = [...this.functions.keys(), ...this.variables.keys()].map(prefixed);
    const twice = names.find((name, i) => names.indexOf(name) !== i);
    if (twice) throw new Error(`two declarations would be named ${twice}`);
  }

  typeOf(specifier: TypeSpecifierNode, quantifier?: ArraySpecifierNode[] | null): string {
    const word = wordOf(specifier);
    const type = this.structNamed(word)?.name ?? word;
    const length = (quantifier ?? specifier.quantifier)?.[0];
    return length ? `${type}[${this.wholeNumber(length.expression)}]` : type;
  }

  isFeature(name: string): boolean {
    return this.uniforms.get(prefixed(name)) === 'bool';
  }

  variable(word: string): Value {
    const { declared, declaration } = this.variables.get(word) ?? {};
    if (!declared || !declaration) throw new Error(`there is no variable ${word}`);
    const [name, type] = [prefixed(word), this.typeOf(declared.specifier)];
    if (declaration.initializer) {
      const head = { glsl: `const ${type} ${name}`, wgsl: `const ${name}: ${typeName(type).wgsl}` };
      this.declarations.set(name, code`${head} = ${converted(expression(declaration.initializer, this), type)};`);
    } else {
      this.uniforms.set(name, type);
    }
    return { type, ...both(name) };
  }

  signature(word: string): Signature | undefined {
    const node = this.functions.get(word);
    if (!node) return this.structNamed(word);
    const signature = {
      name: prefixed(word),
      result: this.typeOf(node.prototype.header.returnType.specifier),
      parameters: (node.prototype.parameters ?? []).map(({ qualifier, specifier, quantifier }) => ({
        type: this.typeOf(specifier, quantifier),
        isReference: qualifier.some(({ token }) => token.endsWith('out')),
      })),
    };
    try {
      if (!this.declarations.has(signature.name))
        this.declarations.set(signature.name, new FunctionTranslator(this, signature).translate(node));
    } catch (cause) {
      throw new Error(`in ${word}: ${(cause as Error).message}`, { cause });
    }
    return signature;
  }

  member(struct: string, name: string): string {
    const type = this.membersOf(struct).get(name);
    if (!type) throw new Error(`${struct} has no member ${name}`);
    return type;
  }

  selector(type: string): string {
    const name = `kilnSelect${type}`;
    const head = {
      glsl: `${type} ${name}(${type} no, ${type} yes, bool chosen)`,
      wgsl: `fn ${name}(no: ${type}, yes: ${type}, chosen: bool) -> ${type}`,
    };
    this.declarations.set(name, code`${head} {\nif (chosen) {\nreturn yes;\n}\nreturn no;\n}`);
    return name;
  }

  private wholeNumber(node: AstNode): number {
    if (node.type === 'int_constant' || node.type === 'uint_constant') return parseInt(node.token);
    return this.wholeNumber(this.variables.get(wordOf(node))!.declaration.initializer!);
  }

  private membersOf(struct: string): Map<string, string> {
    return new Map(
      this.structs
        .get(struct)
        ?.declarations.flatMap(({ declaration: { specified_type, declarations } }) =>
          declarations.map((each) => [wordOf(each.identifier), this.typeOf(specified_type.specifier, each.quantifier)]),
        ),
    );
  }

  /** Its constructor. */
  private structNamed(word: string): Signature | undefined {
    const name = prefixed(word);
    if (!this.structs.has(name)) return undefined;
    const members = [...this.membersOf(name)];
    const lines = members.map(([member, type]) => ({
      glsl: `${type} ${member};`,
      wgsl: `${member}: ${typeName(type).wgsl},`,
    }));
    this.declarations.set(name, code`struct ${name} {\n${joined(lines, '\n')}\n}${{ glsl: ';', wgsl: '' }}`);
    return { name, result: name, parameters: members.map(([, type]) => ({ type, isReference: false })) };
  }
}
