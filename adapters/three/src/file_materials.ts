// Gives a file's materials their light: those that its meshes begin with, and those that are loaded later, as the other
// variants of KHR_materials_variants are.
import type { Material, Mesh, Texture } from 'three';
import type { GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { tagOf } from '../../shared/effects/tags.js';
import * as format from '../../shared/format.js';
import { bind, type Lightmappable } from './binding.js';
import type { PlacedLevel } from './placed_level.js';

interface MaterialDefinition extends format.Tagged {
  emissiveFactor?: format.Triple;
}

export class FileMaterials {
  private readonly lit = new WeakSet<Material>();
  /** Any other is the user's. */
  private readonly lightMaps = new WeakSet<Texture>();
  private readonly placed = new WeakMap<Mesh, { rectangle: format.Rectangle; clones: Map<Material, Material> }>();

  constructor(
    private readonly parser: GLTFParser,
    private readonly level: PlacedLevel,
  ) {}

  /** From now on, the mesh gets a clone of each material, which reads this part of a page. */
  setRectangle(mesh: Mesh, rectangle: format.Rectangle): void {
    this.placed.set(mesh, { rectangle, clones: new Map() });
  }

  lightMesh(mesh: Mesh): void {
    const material = mesh.material as Material;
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
    this.bind(material, rectangle);
    const { level } = this;
    const { resources, glows } = level.source;
    resources.add(material);
    for (const value of Object.values(material))
      if ((value as Texture | null)?.isTexture) resources.add(value as Texture);
    const definition = definitionOf(this.parser, material);
    const group = tagOf(this.parser.json as format.Document, definition, 'kiln_group');
    if (typeof group !== 'string' || !level.level.groups.names.includes(group)) return;
    glows.set(material, { group, emission: definition.emissiveFactor ?? [0, 0, 0] });
    level.addGlow(material);
  }

  private bind(material: Material, rectangle?: format.Rectangle): void {
    const { level } = this;
    const { file } = level.source;
    const definition = definitionOf(this.parser, material);
    const use = format.materialLightingOf(definition);
    const page = use && file.pages.get(format.pageKey({ ...use, page: rectangle?.page ?? use.page }));
    const surface = file.surfaceOf(this.parser.associations.get(material)?.materials ?? -1, definition, page);
    if (!surface || (use && !page) || (material as Lightmappable).lightMap !== null) return;
    if (page) {
      // A texture's clone has its own UV set and transform, and shares its pixels on the GPU.
      const lightMap = page.texture.clone();
      this.lightMaps.add(lightMap);
      lightMap.channel = use.texCoord;
      lightMap.offset.fromArray(rectangle?.offset ?? [0, 0]);
      lightMap.repeat.fromArray(rectangle?.scale ?? [1, 1]);
      Object.assign(material, { lightMap, lightMapIntensity: page.lux });
    }
    bind(material, { surface, level, perInstance: use?.perInstance });
  }
}

/** Empty for a material that is not the file's. */
export function definitionOf(parser: GLTFParser, material: Material): MaterialDefinition {
  const { materials } = parser.json as { materials?: MaterialDefinition[] };
  return materials?.[parser.associations.get(material)?.materials ?? -1] ?? {};
}
