// Which baked light each material has.
import type { Material, Mesh, MeshPhysicalMaterial, Object3D, Texture } from 'three';
import { featuresFor, type Surface } from '../../shared/baked_file.js';
import type { Features } from '../../shared/linker.js';
import { FLAME_ATTRIBUTE } from '../../shared/effects/flame_mesh.js';
import { markOf } from './marks.js';
import type { PlacedLevel } from './placed_level.js';

/** Any of three.js's materials that take a lightmap. */
export type Lightmappable = Material & { lightMap: Texture | null; lightMapIntensity: number };

export interface Binding {
  surface: Surface<Texture>;
  /** It lights the meshes that are in no clone of it. */
  level: PlacedLevel;
  /** Each instance of its meshes has a rectangle of the lightmap. */
  perInstance?: boolean;
}

const bindings = new WeakMap<Material, Binding>();

/** Undefined too if the user has taken its lightmap away. */
export function bindingOf(material: Material): Binding | undefined {
  const binding = bindings.get(material);
  return binding?.surface.features.kilnHasPage && !(material as Lightmappable).lightMap ? undefined : binding;
}

/** Those of its light, and of the material's present values. */
export function featuresOf(material: Material, { surface }: Binding): Features {
  const own = material as MeshPhysicalMaterial &
    Partial<Record<`${'roughness' | 'metalness' | 'clearcoat'}Node`, unknown>>;
  if (!('isMeshStandardMaterial' in material || 'isMeshStandardNodeMaterial' in material)) return featuresFor(surface);
  const kilnHasCoat = own.clearcoat > 0 || Boolean(own.clearcoatNode);
  const hasMore = kilnHasCoat || Boolean(own.roughnessMap ?? own.roughnessNode ?? own.metalnessNode);
  return { ...featuresFor(surface, { roughness: own.roughness, metalness: own.metalness, hasMore }), kilnHasCoat };
}

/** Empty for anything but a mesh, and for flames. */
export function materialsOf(object: Object3D): Material[] {
  const { isMesh, geometry, material } = object as Mesh;
  return isMesh && !geometry.hasAttribute(FLAME_ATTRIBUTE) ? [material].flat() : [];
}

function cloneWithLight<M extends Material>(this: M): M {
  const clone = (Object.getPrototypeOf(this) as M).clone.call<M, [], M>(this);
  const { lightMap, lightMapIntensity } = this as Material as Lightmappable;
  bind(lightMap ? Object.assign(clone, { lightMap, lightMapIntensity }) : clone, bindings.get(this)!);
  return clone;
}

/** Makes `material`, and any clone of it, show that light, and take none that the bake already holds. */
export function bind(material: Material, binding: Binding): void {
  // Or three.js would keep the uniforms that it was compiled with.
  if (bindings.has(material)) material.dispose();
  bindings.set(material, binding);
  Object.defineProperty(material, 'clone', { configurable: true, writable: true, value: cloneWithLight });
  binding.level.source.backend.shade(material);
  material.needsUpdate = true;
}

function isFree(material: Material): boolean {
  return ('lightMap' in material || 'isNodeMaterial' in material) && !(material as Lightmappable).lightMap;
}

/** Binds each material under `object` that could take a lightmap, and has none. */
export function bindToProbes(object: Object3D, level: PlacedLevel): void {
  const surface = level.source.file.moving;
  object.traverse((each) => {
    for (const material of materialsOf(each)) {
      if (surface && isFree(material) && bindings.get(material)?.level.source !== level.source)
        bind(material, { surface, level });
    }
  });
}

/** The same, for each frame. It leaves other levels alone, and takes a clone of a material that another file lights. */
export function bindGuests(object: Object3D, level: PlacedLevel): void {
  const surface = level.source.file.moving;
  if (!surface || markOf(object)?.isRoot) return;
  const lit = (given: Material): Material => {
    const source = bindings.get(given)?.level.source;
    if (!isFree(given) || source === level.source) return given;
    const material = source ? given.clone() : given;
    bind(material, { surface, level });
    return material;
  };
  const mesh = object as Mesh;
  if (materialsOf(mesh).length > 0)
    mesh.material = Array.isArray(mesh.material) ? mesh.material.map(lit) : lit(mesh.material);
  for (const child of object.children) bindGuests(child, level);
}

/** Gives `to` the baked light of `from`, for when you swap a loaded material for another. Returns `to`. */
export function copyLighting<To extends Material>(from: Material, to: To): To {
  const binding = bindings.get(from);
  if (!binding) return to;
  const { lightMap, lightMapIntensity } = from as Lightmappable;
  bind(Object.assign(to, { lightMap, lightMapIntensity }), {
    ...binding,
    surface: { ...binding.surface, glitter: undefined },
  });
  return to;
}
