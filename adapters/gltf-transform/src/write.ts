import type { Accessor, Document, GLTF, Primitive, TypedArray, WriterContext } from '@gltf-transform/core';
import type { InstancedMesh } from '@gltf-transform/extensions';
import { GPU_INSTANCING, INSTANCE_RECTANGLE, KILN_LIGHTING, MOZ_LIGHTMAP } from '../../shared/format.js';
import {
  type Held,
  type HeldMaterial,
  type HeldNode,
  type HeldRoot,
  LIGHTMAP_UVS,
  UV_SCALE,
  withViews,
  cornersOf,
} from './held.js';

const DRACO = 'KHR_draco_mesh_compression';
const BILINEAR = { magFilter: 9729, minFilter: 9729, wrapS: 33071, wrapT: 33071 } as GLTF.ISampler;

interface DracoOptions {
  _encoderOptions?: { quantizationBits?: Record<string, number> };
}

function valueOn<Value>(owner: { getExtension(name: string): unknown } | null): Value | undefined {
  return (owner?.getExtension(KILN_LIGHTING) as Held<Value> | null)?.getValue();
}

function extend(definition: { extensions?: Record<string, unknown> }, name: string, value: unknown): void {
  definition.extensions = { ...definition.extensions, [name]: JSON.parse(JSON.stringify(value)) as unknown };
}

/** Lives for one write. The constructor throws if the transforms have broken the bake. */
export class BakeWriter {
  private readonly root: HeldRoot;
  private readonly views: Uint8Array[];
  private readonly lit: Primitive[];
  private readonly undo: (() => void)[] = [];

  constructor(private readonly document: Document) {
    const held = document.getRoot().getExtension<Held<HeldRoot>>(KILN_LIGHTING);
    if (!held) throw new Error(`${KILN_LIGHTING}: the document has lost its light. Merge scenes first, and bake last`);
    this.root = held.getValue();
    this.views = held.getViews();
    this.check();
    this.checkPlace();
    const primitives = document
      .getRoot()
      .listMeshes()
      .flatMap((mesh) => mesh.listPrimitives());
    this.lit = primitives.filter((primitive) => primitive.getAttribute(LIGHTMAP_UVS));
    for (const uvs of new Set(this.lit.map((primitive) => primitive.getAttribute(LIGHTMAP_UVS)!))) this.unscale(uvs);
    this.keepDracoExact();
  }

  restoreDocument(): void {
    for (const step of this.undo.splice(0)) step();
  }

  addBufferViews(context: WriterContext): void {
    const buffer = this.document.getRoot().listBuffers()[0] ?? this.document.createBuffer();
    context.otherBufferViews.set(buffer, [...(context.otherBufferViews.get(buffer) ?? []), ...this.views]);
  }

  addJson(context: WriterContext): void {
    const viewOf = (view: number): number => context.otherBufferViewsIndexMap.get(this.views[view]!)!;
    const lighting = withViews(this.root.lighting, viewOf);
    const mirrors = this.writeMaterials(context, this.nameUvs(context), viewOf);
    if (lighting.reflections) {
      lighting.reflections.mirrors = lighting.reflections.mirrors.flatMap((mirror) =>
        mirrors.has(mirror.material) ? { ...mirror, material: mirrors.get(mirror.material)! } : [],
      );
    }
    for (const [node, index] of context.nodeIndexMap) {
      const value = valueOn<HeldNode>(node);
      if (value?.own.lightMode) extend(context.jsonDoc.json.nodes![index]!, KILN_LIGHTING, value.own);
      if (value?.fire !== undefined) lighting.fires![value.fire]!.node = index;
    }
    extend(context.jsonDoc.json, KILN_LIGHTING, lighting);
  }

  private check(): void {
    const fires = new Set<number | undefined>();
    for (const node of this.document.getRoot().listNodes()) {
      fires.add(valueOn<HeldNode>(node)?.fire);
      for (const primitive of node.getMesh()?.listPrimitives() ?? []) {
        const use = valueOn<HeldMaterial>(primitive.getMaterial())?.use;
        const uvs = primitive.getAttribute(LIGHTMAP_UVS);
        const rectangles = node.getExtension<InstancedMesh>(GPU_INSTANCING)?.getAttribute(INSTANCE_RECTANGLE);
        const refuse = (problem: string): never => {
          throw new Error(`${KILN_LIGHTING}: node '${node.getName()}' ${problem}. Run that step first, and bake last`);
        };
        if (!use) continue;
        if (use.bake !== this.root.bake) refuse('comes from another bake');
        if (!(uvs?.getArray() instanceof Float32Array)) refuse('has lost its lightmap UVs');
        if (use.perInstance && !rectangles) refuse('has lost the rectangles of its instances');
      }
    }
    if (this.root.lighting.fires?.some((_, number) => !fires.has(number)))
      throw new Error(`${KILN_LIGHTING}: the node of a baked fire is gone. Remove it first, and bake last`);
  }

  // Probes and reflections stay where they were baked. Other steps may change the bounds, but do not shift them whole.
  private checkPlace(): void {
    const { corners, lighting } = this.root;
    const shifts = cornersOf(this.document).map((value, i) => value - corners[i]!);
    const tolerance = 1e-3 * Math.hypot(...[0, 1, 2].map((c) => corners[3 + c]! - corners[c]!));
    const isWhole = [0, 1, 2].every((c) => Math.abs(shifts[c]! - shifts[3 + c]!) < tolerance);
    if ((lighting.probes ?? lighting.reflections) && isWhole && shifts.some((shift) => Math.abs(shift) > 2 * tolerance))
      throw new Error(`${KILN_LIGHTING}: the scene has moved away from its probes. Centre it first, and bake last`);
  }

  private unscale(uvs: Accessor): void {
    const scaled = uvs.getArray() as Float32Array<ArrayBuffer>;
    uvs.setArray(scaled.map((value) => value / UV_SCALE));
    this.undo.push(() => uvs.setArray(scaled as TypedArray));
  }

  // The UVs still have their private name, which Draco takes for a generic attribute. They must be exact to 1/512 texel.
  private keepDracoExact(): void {
    const extensions = this.document.getRoot().listExtensionsUsed();
    const draco = extensions.find(({ extensionName }) => extensionName === DRACO) as DracoOptions | undefined;
    if (!draco) return;
    const given = draco._encoderOptions;
    if (!given)
      throw new Error(`${KILN_LIGHTING}: this glTF Transform's Draco cannot be made to keep the lightmap UVs`);
    const GENERIC = Math.ceil(Math.log2(this.root.lighting.pageSize || 1)) + 8;
    draco._encoderOptions = { ...given, quantizationBits: { ...given.quantizationBits, GENERIC } };
    this.undo.push(() => (draco._encoderOptions = given));
  }

  /** Makes the UVs the set after all others, and returns its number. glTF allows no gap, so they fill those too. */
  private nameUvs(context: WriterContext): number {
    const setsOf = (primitive: Primitive): number[] =>
      primitive.listSemantics().flatMap((name) => (name.startsWith('TEXCOORD_') ? Number(name.slice(9)) : []));
    const set = 1 + this.lit.reduce((most, primitive) => Math.max(most, ...setsOf(primitive)), 0);
    for (const definition of context.jsonDoc.json.meshes?.flatMap(({ primitives }) => primitives) ?? []) {
      if (!(LIGHTMAP_UVS in definition.attributes)) continue;
      const names = Array.from({ length: set + 1 }, (_, s) => `TEXCOORD_${s}`);
      const added = names.filter((name) => !(name in definition.attributes));
      const draco = definition.extensions?.[DRACO] as { attributes: Record<string, number> } | undefined;
      for (const { attributes } of draco ? [definition, draco] : [definition]) {
        for (const name of added) attributes[name] = attributes[LIGHTMAP_UVS]!;
        delete attributes[LIGHTMAP_UVS];
      }
      extend(definition, KILN_LIGHTING, { added });
    }
    return set;
  }

  /** Returns the material that now stands for each mirror's. */
  private writeMaterials(
    context: WriterContext,
    texCoord: number,
    viewOf: (view: number) => number,
  ): Map<number, number> {
    const { json } = context.jsonDoc;
    const mirrors = new Map<number, number>();
    const textures = new Map<number, number>();
    const textureOf = (view: number): number => {
      if (!textures.has(view)) {
        const image = { name: `lightmap_${textures.size}`, mimeType: 'image/png', bufferView: viewOf(view) };
        const source = (json.images ??= []).push(image) - 1;
        const sampler = (json.samplers ??= []).push(BILINEAR) - 1;
        textures.set(view, (json.textures ??= []).push({ source, sampler }) - 1);
      }
      return textures.get(view)!;
    };
    for (const [material, index] of context.materialIndexMap) {
      const { use, fallback, mirror } = valueOn<HeldMaterial>(material) ?? {};
      const definition = json.materials![index]!;
      const source = mirror === undefined ? undefined : mirrors.get(mirror);
      if (mirror !== undefined && source === undefined) mirrors.set(mirror, index);
      if (use) extend(definition, KILN_LIGHTING, { texCoord, page: use.page, perInstance: use.perInstance, source });
      if (fallback)
        extend(definition, MOZ_LIGHTMAP, { index: textureOf(fallback.view), texCoord, intensity: fallback.intensity });
    }
    return mirrors;
  }
}
