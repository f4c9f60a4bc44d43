// Calls Kiln's shader library from a graph of nodes, in WGSL or in GLSL.
import { nodeObject, texture, uniform, vec2 } from 'three/tsl';
import {
  CodeNode,
  type Material,
  Matrix4,
  Node,
  type NodeBuilder,
  type NodeFrame,
  NodeUpdateType,
  type Texture,
  type TextureNode,
  type UniformNode,
  Vector4,
} from 'three/webgpu';
import type { Surface } from '../../../shared/baked_file.js';
import { type Features, link, type TextureName, typeOf, type UniformName } from '../../../shared/linker.js';
import type { Draw } from '../backend.js';
import type { PlacedLevel } from '../placed_level.js';

/** What three.js's types leave out of a NodeBuilder. */
interface Builder {
  shaderStage: string;
  getDataFromNode(node: Node): { name?: string };
  getNodeProperties(node: Node): object;
  addLineFlowCode(code: string, node: Node): void;
  format(snippet: string, from: string, to?: string | null): string;
}

export interface Values {
  placed: PlacedLevel;
  surface?: Surface<Texture>;
}

/** The part of the library that one shader calls. Materials with the same features share it, so it asks at each draw. */
export class Program extends Node {
  private readonly uniforms = new Map<UniformName, UniformNode<string, Vector4 | Matrix4>>();
  private readonly textures = new Map<TextureName, TextureNode>();
  private readonly stages = new Map<string, { node: CodeNode; called: Set<string> }>();
  private calls = 0;

  /** `first` has textures of the right kinds. */
  constructor(
    private readonly features: Features,
    private readonly first: Values,
    private readonly valuesFor: (draw: Draw, material: Material) => Values,
  ) {
    super('void');
    this.updateBeforeType = NodeUpdateType.OBJECT;
  }

  /** `type` is the result's. Of a struct, take a `member`. */
  call<Type extends string>(name: string, type: Type, ...parameters: Node[]): Node<Type> {
    return nodeObject(new Call(this, name, type, parameters)) as Node as Node<Type>;
  }

  override updateBefore(frame: NodeFrame): undefined {
    const { renderer, scene, camera, object, material } = frame;
    const { placed, surface } = this.valuesFor({ renderer, scene, camera, object } as unknown as Draw, material!);
    // Drawing a mirror has changed them.
    Object.assign(frame, { renderer, scene, camera, object, material });
    for (const [name, { value }] of this.uniforms) value.fromArray(placed.level.uniform(surface, name));
    for (const [name, node] of this.textures) node.value = placed.level.texture(surface, name)!;
  }

  override generate(): string {
    return '';
  }

  /** The nodes of the uniforms and textures that a function reads. */
  inputsOf(name: string): Node[] {
    const { uniforms, textures } = link(name, this.features, 'glsl');
    const { placed, surface } = this.first;
    for (const each of uniforms.filter((each) => !this.uniforms.has(each))) {
      const node = typeOf(each) === 'mat4' ? uniform(new Matrix4()) : uniform(new Vector4());
      this.uniforms.set(each, node);
    }
    for (const each of textures.filter((each) => !this.textures.has(each)))
      this.textures.set(each, texture(placed.level.texture(surface, each), vec2(0)));
    return [...uniforms.map((each) => this.uniforms.get(each)!), ...textures.map((each) => this.textures.get(each)!)];
  }

  /** Adds a function to the current stage, and returns the start of a statement that keeps its result. */
  declare(builder: NodeBuilder, name: string, type: string): { variable: string; head: string } {
    const own = builder as unknown as Builder;
    const language = 'isWebGPUBackend' in builder.renderer.backend ? 'wgsl' : 'glsl';
    const stage = this.stages.get(own.shaderStage) ?? { node: new CodeNode(), called: new Set() };
    this.stages.set(own.shaderStage, stage);
    const { code } = link([...stage.called.add(name)].join(), this.features, language);
    stage.node.code = code.replace(/\b(kiln\w+?)(Sampler)?\b/g, (word, input, sampler) => {
      const node = this.uniforms.get(input as UniformName) ?? this.textures.get(input as TextureName);
      const use = this.textures.has(input as TextureName) ? 'texture' : undefined;
      return node ? `${node.build(builder, use) as string}${sampler ? '_sampler' : ''}` : word;
    });
    stage.node.generate(builder, 'code');
    const variable = `kilnResult${this.calls++}`;
    return { variable, head: `${language === 'wgsl' ? 'let' : type} ${variable}` };
  }
}

class Call extends Node {
  constructor(
    private readonly program: Program,
    private readonly functionName: string,
    private readonly result: string,
    private readonly parameters: Node[],
  ) {
    super(result.startsWith('Kiln') ? 'void' : result);
  }

  override setup(builder: NodeBuilder): null {
    const children = [this.program, ...this.parameters, ...this.program.inputsOf(this.functionName)];
    Object.assign(
      (builder as unknown as Builder).getNodeProperties(this),
      Object.fromEntries(children.map((child, i) => [`child${i}`, child])),
    );
    return null;
  }

  override generate(builder: NodeBuilder, output?: string | null): string {
    const own = builder as unknown as Builder;
    const data = own.getDataFromNode(this);
    if (!data.name) {
      this.program.build(builder);
      const parameters = this.parameters.map((node) => node.build(builder, node.getNodeType(builder)) as string);
      const { variable, head } = this.program.declare(builder, this.functionName, this.result);
      own.addLineFlowCode(`${head} = ${this.functionName}( ${parameters.join(', ')} )`, this);
      data.name = variable;
    }
    return this.nodeType === 'void' ? data.name : own.format(data.name, this.result, output);
  }
}

class Member extends Node {
  constructor(
    readonly struct: Node,
    private readonly member: string,
    type: string,
  ) {
    super(type);
  }

  override generate(builder: NodeBuilder, output?: string | null): string {
    const snippet = `${this.struct.build(builder) as string}.${this.member}`;
    return (builder as unknown as Builder).format(snippet, this.nodeType!, output);
  }
}

export function member<Type extends string>(struct: Node, name: string, type: Type): Node<Type> {
  return nodeObject(new Member(struct, name, type)) as Node as Node<Type>;
}
