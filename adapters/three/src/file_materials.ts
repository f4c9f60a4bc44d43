// Gives a file's materials their light: those that its meshes begin with, and those that are loaded later, as the other
// variants of KHR_materials_variants are.
import { Color, type Material, type Mesh, type Texture } from 'three';
import type { GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import * as format from '../../shared/format.js';
import type { Page } from '../../shared/pages.js';
import type { Groups } from './groups.js';
import { type Binding, bindLighting, bindMaterialToProbes, type Lightmappable } from './material.js';
import type { Mirrors } from './mirrors.js';

interface MaterialDefinition extends format.Extensible {
  emissiveFactor?: format.Triple;
}

export interface BoundPage extends Page<Texture> {
  binding: Binding;
}

export interface Sources {
  /** By `pageKey`. */
  pages: Map<number | string, BoundPage>;
  /** For materials without a lightmap. */
  probes?: Binding;
  mirrors?: Mirrors;
  groups?: Groups;
}

export class FileMaterials {
  private readonly lit = new WeakSet<Material>();
  /** Any other is the user's. */
  private readonly lightMaps = new WeakSet<Texture>();
  private readonly placed = new WeakMap<Mesh, { rectangle: format.Rectangle; clones: Map<Material, Material> }>();

  constructor(
    private readonly parser: GLTFParser,
    private readonly sources: Sources,
  ) {}

  /** From now on, the mesh gets a clone of each material, which reads this part of a page. */
  setRectangle(mesh: Mesh, rectangle: format.Rectangle): void {
    this.placed.set(mesh, { rectangle, clones: new Map() });
  }

  lightMesh(mesh: Mesh): void {
    const material = mesh.material as Material;
    if (this.isOnMirror(material)) this.sources.mirrors?.follow(mesh);
    const place = this.placed.get(mesh);
    const { lightMap } = material as Lightmappable;
    if (!place || (lightMap && !this.lightMaps.has(lightMap))) return this.light(material);
    const clone = place.clones.get(material) ?? Object.assign(material.clone(), { lightMap: null });
    place.clones.set(material, clone).set(clone, clone);
    this.parser.associations.set(clone, this.parser.associations.get(material) ?? {});
    this.light(clone, place.rectangle);
    mesh.material = clone;
  }

  light(material: Material, rectangle?: format.Rectangle): void {
    if (this.lit.has(material)) return;
    this.lit.add(material);
    const { pages, probes, groups } = this.sources;
    const definition = definitionOf(this.parser, material);
    groups?.weighEmission(material, new Color(...(definition.emissiveFactor ?? [0, 0, 0])));
    const withMirror = (binding: Binding): Binding =>
      this.isOnMirror(material) ? { ...binding, onMirror: true } : binding;
    const use = format.materialLightingOf(definition);
    if (!use) return probes && bindMaterialToProbes(material, withMirror(probes));
    const page = pages.get(format.pageKey({ ...use, page: rectangle?.page ?? use.page }));
    if (!page || (material as Lightmappable).lightMap) return;

    // A texture's clone has its own UV set and transform, and shares its pixels on the GPU.
    const lightMap = page.texture.clone();
    this.lightMaps.add(lightMap);
    lightMap.channel = use.texCoord;
    lightMap.offset.fromArray(rectangle?.offset ?? [0, 0]);
    lightMap.repeat.fromArray(rectangle?.scale ?? [1, 1]);
    Object.assign(material, { lightMap, lightMapIntensity: page.lux });
    bindLighting(material, withMirror(use.perInstance ? { ...page.binding, perInstance: true } : page.binding));
  }

  private isOnMirror(material: Material): boolean {
    const source = format.materialLightingOf(definitionOf(this.parser, material))?.source;
    return this.sources.mirrors?.usesMaterial(source ?? this.parser.associations.get(material)?.materials) ?? false;
  }
}

/** Empty for a material that is not the file's. */
export function definitionOf(parser: GLTFParser, material: Material): MaterialDefinition {
  const { materials } = parser.json as { materials?: MaterialDefinition[] };
  return materials?.[parser.associations.get(material)?.materials ?? -1] ?? {};
}
