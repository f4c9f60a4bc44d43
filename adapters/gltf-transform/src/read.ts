import type { Accessor, Document, GLTF, Material, Primitive, ReaderContext } from '@gltf-transform/core';
import * as format from '../../shared/format.js';
import {
  cornersOf,
  Held,
  type HeldMaterial,
  type HeldNode,
  type HeldRoot,
  LIGHTMAP_UVS,
  UV_SCALE,
  withViews,
} from './held.js';

const { KILN_LIGHTING } = format;
const WHOLE_PAGE = { offset: [0, 0], scale: [1, 1] };

function wholeTrianglesOf({ extensions }: GLTF.IMeshPrimitive): number {
  return (extensions?.[KILN_LIGHTING] as { whole?: { indices: number } } | undefined)?.whole?.indices ?? -1;
}

class BakeReader {
  private readonly json: GLTF.IGLTF;
  private readonly views: Uint8Array[] = [];
  private readonly viewNumbers = new Map<number, number>();
  private readonly scaled = new Map<Accessor, Accessor>();
  private readonly bake: string;

  constructor(
    private readonly document: Document,
    private readonly context: ReaderContext,
    private readonly lighting: HeldRoot['lighting'],
  ) {
    this.json = context.jsonDoc.json;
    const lengths = lighting.pages.map(({ irradiance }) => context.bufferViews[irradiance.bufferView]?.length);
    this.bake = [lighting.pageSize, lighting.exposure, ...lengths].join();
  }

  // The provenance and the marks of clones and added triangles would no longer be true, so they are dropped.
  read(): void {
    this.json.materials?.forEach((definition, index) => this.readMaterial(definition, index));
    this.json.nodes?.forEach((definition, index) => this.readNode(definition, index));
    this.json.meshes?.forEach(({ primitives }, m) => {
      for (const [p, primitive] of this.context.meshes[m]!.listPrimitives().entries())
        this.takeUvs(primitive, primitives[p]!);
    });
    this.json.nodes?.forEach((definition, index) => this.applyRectangle(definition, index));
    const lighting = withViews({ ...this.lighting, provenance: undefined }, (view) => this.keepView(view));
    this.document
      .getRoot()
      .setExtension(
        KILN_LIGHTING,
        this.held<HeldRoot>({ bake: this.bake, lighting, corners: cornersOf(this.document) }, this.views),
      );
    // What no longer has a user was Kiln's: the UVs that were replaced, and the records of whole triangles.
    const wholes = this.json.meshes?.flatMap(({ primitives }) => primitives.map(wholeTrianglesOf)) ?? [];
    for (const accessor of new Set([...this.scaled.keys(), ...wholes.map((index) => this.context.accessors[index])])) {
      if (accessor?.listParents().length === 1) accessor.dispose();
    }
  }

  private held<Value>(value: Value, views?: Uint8Array[]): Held<Value> {
    return new Held<Value>(this.document.getGraph()).hold(value, views);
  }

  private keepView(view: number): number {
    const bytes = this.context.bufferViews[view];
    if (!bytes) throw new Error(`${KILN_LIGHTING} names buffer view ${view}, which is not there`);
    if (!this.viewNumbers.has(view)) this.viewNumbers.set(view, this.views.push(bytes) - 1);
    return this.viewNumbers.get(view)!;
  }

  private readMaterial(definition: GLTF.IMaterial, index: number): void {
    const use = definition.extensions?.[KILN_LIGHTING] ? format.materialLightingOf(definition) : undefined;
    const source = use?.source ?? index;
    const value: HeldMaterial = {
      use: use && { bake: this.bake, page: use.page ?? 0, perInstance: use.perInstance },
      mirror: this.lighting.reflections?.mirrors.some(({ material }) => material === source) ? source : undefined,
    };
    const image = this.json.textures?.[use?.fallback?.texture ?? -1]?.source ?? -1;
    const view = this.json.images?.[image]?.bufferView;
    if (view !== undefined) {
      const { intensity } = definition.extensions?.[format.MOZ_LIGHTMAP] as { intensity?: number };
      value.fallback = { view: this.keepView(view), intensity };
      if (!this.context.textures[image]!.isDisposed()) this.context.textures[image]!.dispose();
    }
    if (use || value.mirror !== undefined) this.context.materials[index]!.setExtension(KILN_LIGHTING, this.held(value));
  }

  private readNode(definition: GLTF.INode, index: number): void {
    const { lightMode, lightGroup, shadowMaskChannel } = format.nodeLightingOf(definition);
    const fire = this.lighting.fires?.findIndex(({ node }) => node === index) ?? -1;
    const value: HeldNode = { own: { lightMode, lightGroup, shadowMaskChannel }, fire: fire < 0 ? undefined : fire };
    if (lightMode || fire >= 0) this.context.nodes[index]!.setExtension(KILN_LIGHTING, this.held(value));
  }

  private transformed(uvs: Accessor, { offset, scale }: { offset: number[]; scale: number[] }, gain: number): Accessor {
    const floats = new Float32Array(2 * uvs.getCount());
    for (let i = 0, uv = [0, 0]; i < uvs.getCount(); i++) {
      uvs.getElement(i, uv);
      for (const k of [0, 1]) floats[2 * i + k] = gain * uv[k]! * scale[k]! + UV_SCALE * offset[k]!;
    }
    return this.document.createAccessor().setType('VEC2').setArray(floats).setBuffer(uvs.getBuffer());
  }

  private takeUvs(primitive: Primitive, definition: GLTF.IMeshPrimitive): void {
    const material = this.json.materials?.[definition.material ?? -1];
    if (!material?.extensions?.[KILN_LIGHTING]) return;
    const uvs = primitive.getAttribute(`TEXCOORD_${format.materialLightingOf(material)?.texCoord}`);
    if (!uvs) throw new Error(`material '${material.name}' has a lightmap, but a mesh of it has no UVs for that`);
    if (!this.scaled.has(uvs)) this.scaled.set(uvs, this.transformed(uvs, WHOLE_PAGE, UV_SCALE));
    primitive.setAttribute(LIGHTMAP_UVS, this.scaled.get(uvs)!);
    const { added = [] } = (definition.extensions?.[KILN_LIGHTING] ?? {}) as { added?: string[] };
    for (const name of added) {
      primitive.setAttribute(name, primitive.getAttribute(`_KILN_${name}`)).setAttribute(`_KILN_${name}`, null);
    }
  }

  // Transforms merge and move nodes, so each gets its rectangle in UVs of its own.
  private applyRectangle(definition: GLTF.INode, index: number): void {
    const { rectangle } = format.nodeLightingOf(definition);
    const node = this.context.nodes[index]!;
    const shared = node.getMesh();
    if (!rectangle || !shared) return;
    const mesh = shared.clone();
    for (const primitive of shared.listPrimitives()) {
      const uvs = primitive.getAttribute(LIGHTMAP_UVS);
      if (!uvs) continue;
      const own = primitive.clone().setAttribute(LIGHTMAP_UVS, this.transformed(uvs, rectangle, 1));
      mesh.removePrimitive(primitive).addPrimitive(own.setMaterial(this.onPage(own.getMaterial()!, rectangle.page)));
    }
    node.setMesh(mesh);
    if (shared.listParents().length === 1) shared.dispose();
  }

  // In version 1, a shared mesh's material names no page.
  private onPage(material: Material, page: number): Material {
    const value = material.getExtension<Held<HeldMaterial>>(KILN_LIGHTING)!.getValue();
    if (value.use?.page === page) return material;
    return material.clone().setExtension(KILN_LIGHTING, this.held({ ...value, use: { ...value.use, page } }));
  }
}

export function readBake(document: Document, context: ReaderContext): void {
  const lighting = format.lightingOf(context.jsonDoc.json);
  if (lighting) new BakeReader(document, context, lighting).read();
}
