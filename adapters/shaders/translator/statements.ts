import type {
  AstNode,
  DeclaratorListNode,
  FunctionNode,
  IfStatementNode,
  SwitchStatementNode,
  TypeSpecifierNode,
  ArraySpecifierNode,
} from '@shaderfrog/glsl-parser/ast/index.js';
import { operands } from './built_ins.js';
import { call, expression, type Scope, type Signature, wordOf } from './expressions.js';
import { both, type Code, code, converted, joined, typeName, type Value } from './types.js';

export interface Globals extends Scope {
  typeOf(specifier: TypeSpecifierNode, quantifier?: ArraySpecifierNode[] | null): string;
  /** Whether the variable is a switch that the linker resolves. */
  isFeature(name: string): boolean;
}

const braced = (body: Code): Code => code`{\n${body}\n}`;

/** Translates one function. Local names get an underscore, since the languages reserve different words. */
export class FunctionTranslator {
  private locals = new Map<string, Value>();
  private readonly assigned = new Set<string>();
  private readonly scope: Scope;

  constructor(
    private readonly globals: Globals,
    private readonly signature: Signature,
  ) {
    this.scope = {
      variable: (name) => this.locals.get(name) ?? globals.variable(name),
      signature: (name) => globals.signature(name),
      member: (struct, name) => globals.member(struct, name),
      selector: (type) => globals.selector(type),
    };
  }

  translate({ prototype, body }: FunctionNode): Code {
    const { name, result } = this.signature;
    const parameters = this.signature.parameters.map((parameter, i) => {
      const word = wordOf(prototype.parameters[i]!.identifier);
      const wgsl = parameter.isReference ? `(*${word}_)` : `${word}_`;
      this.locals.set(word, { type: parameter.type, glsl: `${word}_`, wgsl });
      return { ...parameter, own: `${word}_` };
    });
    const statements = this.sequence(body.statements);
    // WGSL's parameters are constant, so those that change are copied.
    const changes = (own: string): boolean => this.assigned.has(own) || statements.wgsl.includes(`&${own}`);
    const copied = parameters.filter(({ own, isReference }) => !isReference && changes(own));
    const list = parameters.map((parameter): Code => {
      const { own, isReference } = parameter;
      const { glsl, wgsl } = typeName(parameter.type);
      if (isReference) return { glsl: `inout ${glsl} ${own}`, wgsl: `${own}: ptr<function, ${wgsl}>` };
      return { glsl: `${glsl} ${own}`, wgsl: `${own}${copied.includes(parameter) ? 'in' : ''}: ${wgsl}` };
    });
    const [head, tail] = [
      { glsl: `${result} ${name}`, wgsl: `fn ${name}` },
      { glsl: '', wgsl: result === 'void' ? '' : ` -> ${typeName(result).wgsl}` },
    ];
    const copies = { glsl: '', wgsl: copied.map(({ own }) => `var ${own} = ${own}in;\n`).join('') };
    return code`${head}(${joined(list, ', ')})${tail} ${braced(code`${copies}${statements}`)}`;
  }

  private value(node: AstNode): Value {
    return expression(node, this.scope);
  }

  private scoped(translate: () => Code): Code {
    const outer = new Map(this.locals);
    const translated = translate();
    this.locals = outer;
    return translated;
  }

  private sequence(nodes: AstNode[]): Code {
    return this.scoped(() =>
      joined(
        nodes.map((node) => this.statement(node)),
        '\n',
      ),
    );
  }

  private block(node: AstNode): Code {
    return braced(this.sequence(node.type === 'compound_statement' ? node.statements : [node]));
  }

  private declare({ specified_type, declarations }: DeclaratorListNode): Code {
    const each = declarations.map(({ identifier, quantifier, initializer }): Code => {
      const type = this.globals.typeOf(specified_type.specifier, quantifier);
      const own = `${wordOf(identifier)}_`;
      const head = { glsl: `${type} ${own}`, wgsl: `var ${own}: ${typeName(type).wgsl}` };
      const first = initializer && this.initialiser(initializer, type);
      this.locals.set(wordOf(identifier), { type, ...both(own) });
      return first ? code`${head} = ${first}` : head;
    });
    return joined(each, ';\n');
  }

  private initialiser(node: AstNode, type: string): Value {
    if (node.type !== 'initializer_list') return converted(this.value(node), type);
    return call(
      this.globals.signature(type)!,
      node.initializers.map((each) => this.value(each)),
    );
  }

  private target(node: AstNode): Value {
    const value = this.value(node);
    if (/\.([xyzw]{2,4}|[rgba]{2,4})$/.test(value.wgsl)) throw new Error('WGSL cannot assign to a swizzle');
    this.assigned.add(/\w+/.exec(value.glsl)![0]);
    return value;
  }

  /** What may stand in the head of a loop, without its semicolon. */
  private action(node: AstNode): Code {
    if (node.type === 'declarator_list') return this.declare(node);
    if (node.type === 'unary') return code`${this.target(node.expression)}${node.operator.literal}`;
    if (node.type !== 'assignment') return this.value(node);
    const [left, right, operator] = [this.target(node.left), this.value(node.right), node.operator.literal];
    const given = operator === '=' ? converted(right, left.type) : operands(operator.slice(0, -1), left, right)[1];
    return code`${left} ${operator} ${given}`;
  }

  private branch(node: IfStatementNode): Code {
    const otherwise = node.else?.[1];
    const [yes, no] = [this.block(node.body), otherwise && this.block(otherwise)];
    const condition = this.value(node.condition);
    if (node.condition.type === 'identifier' && this.globals.isFeature(node.condition.identifier))
      return code`#if ${condition}\n${yes}\n#else\n${no ?? ''}\n#endif`;
    return no ? code`if (${condition}) ${yes} else ${no}` : code`if (${condition}) ${yes}`;
  }

  // Cases must not fall through.
  private choose(node: SwitchStatementNode): Code {
    const cases = node.cases.map((each) => {
      if (each.type === 'default_case') return code`default: ${braced(this.sequence(each.statements))}`;
      if (each.type !== 'switch_case') throw new Error(`a ${each.type} is not a case`);
      return code`case ${this.value(each.test)}: ${braced(this.sequence(each.statements))}`;
    });
    return code`switch (${this.value(node.expression)}) ${braced(joined(cases, '\n'))}`;
  }

  private statement(node: AstNode): Code {
    switch (node.type) {
      case 'compound_statement':
        return this.block(node);
      case 'declaration_statement':
        return code`${this.action(node.declaration)};`;
      case 'expression_statement':
        return code`${this.action(node.expression)};`;
      case 'if_statement':
        return this.branch(node);
      case 'switch_statement':
        return this.choose(node);
      case 'for_statement':
        return this.scoped(() => {
          const start = this.action(node.init);
          return code`for (${start}; ${this.value(node.condition)}; ${this.action(node.operation)}) ${this.block(node.body)}`;
        });
      case 'continue_statement':
        return both('continue;');
      case 'return_statement':
        return node.expression
          ? code`return ${converted(this.value(node.expression), this.signature.result)};`
          : both('return;');
      default:
        throw new Error(`a ${node.type} cannot be translated`);
    }
  }
}
