// How a bake is held while transforms run.
import {
  BufferUtils,
  type Document,
  ExtensionProperty,
  getBounds,
  type IProperty,
  type Nullable,
  PropertyType,
} from '@gltf-transform/core';
import { KILN_LIGHTING, type Lighting, type NodeLighting } from '../../shared/format.js';

/**
 * The attribute with the lightmap UVs, times UV_SCALE. As a TEXCOORD they would be pruned, since no texture reads them,
 * and from 0 to 1 they would be quantised so coarsely that each chart read its neighbour.
 */
export const LIGHTMAP_UVS = '_KILN_LIGHTMAP';
export const UV_SCALE = 65536;

export interface HeldMaterial {
  /** Absent if it has no lightmap. `bake` tells one file's pages from another's. */
  use?: { bake: string; page: number; perInstance?: boolean };
  fallback?: { view: number; intensity?: number };
  /** The number by which the file's mirrors name it. */
  mirror?: number;
}

export interface HeldNode {
  own: NodeLighting;
  fire?: number;
}

/** Its `bufferView` members index the property's views. */
export interface HeldRoot {
  bake: string;
  lighting: Lighting & { provenance?: unknown };
  /** See `cornersOf`. */
  corners: number[];
}

/** The lowest and then the highest corner of the default scene. */
export function cornersOf(document: Document): number[] {
  const scene = document.getRoot().getDefaultScene() ?? document.getRoot().listScenes()[0];
  return scene ? Object.values(getBounds(scene)).flat() : [];
}

interface Attributes extends IProperty {
  json: string;
  views: Uint8Array;
  viewEnds: number[];
}

/** Holds its value as JSON, so that `dedup` compares it and a clone copies it. */
export class Held<Value> extends ExtensionProperty<Attributes> {
  static override EXTENSION_NAME = KILN_LIGHTING;
  declare extensionName: string;
  declare propertyType: string;
  declare parentTypes: PropertyType[];

  protected init(): void {
    this.extensionName = KILN_LIGHTING;
    this.propertyType = 'KilnLighting';
    this.parentTypes = [PropertyType.ROOT, PropertyType.MATERIAL, PropertyType.NODE];
  }

  protected override getDefaults(): Nullable<Attributes> {
    return Object.assign(super.getDefaults() as IProperty, { json: 'null', views: null, viewEnds: [] });
  }

  getValue(): Value {
    return JSON.parse(this.get('json')) as Value;
  }

  getViews(): Uint8Array[] {
    return this.get('viewEnds').map((end, i, ends) => this.get('views').slice(ends[i - 1] ?? 0, end));
  }

  hold(value: Value, views: Uint8Array[] = []): this {
    let end = 0;
    this.set('views', BufferUtils.concat(views)).set(
      'viewEnds',
      views.map(({ length }) => (end += length)),
    );
    return this.set('json', JSON.stringify(value));
  }
}

/** A copy of `value` in which each `bufferView` has been through `renumber`. */
export function withViews<Value>(value: Value, renumber: (view: number) => number): Value {
  const replace = (key: string, member: unknown): unknown =>
    key === 'bufferView' && typeof member === 'number' ? renumber(member) : member;
  return JSON.parse(JSON.stringify(value, replace)) as Value;
}
