// What users see of a level's light.
import type { Light, Object3D, Texture } from 'three';
import type { Page } from '../../shared/baked_file.js';
import type { Effects } from '../../shared/effects/fire_system.js';
import type { Inputs } from '../../shared/engine.js';
import type { StoredReflectionProbe } from '../../shared/format.js';
import type { LightGroup } from '../../shared/groups.js';
import type { Lightmap } from '../../shared/pages.js';
import { bindToProbes } from './binding.js';
import { PlacedLevel } from './placed_level.js';
import type { Sky } from './sky.js';
import { createTexture } from './textures.js';

const PUBLIC_MAPS = ['direction', 'occlusion', 'shadowMask'] as const;

export interface SceneLighting {
  /** Each page's texels times its `lux` are irradiance. It has the other maps that were baked. */
  pages: (Lightmap<Texture> & Partial<Record<(typeof PUBLIC_MAPS)[number], Texture>>)[];
  /** By name. Empty if the file has none, or with `hdr: false`. */
  groups: Map<string, LightGroup>;
  effects: Effects;
  /** They light only what has neither a lightmap nor probes, and are in no shader while the scene has no such mesh. */
  bakedLights: Light[];
  /** Absent if the file has none. */
  probes?: {
    /** Lights the materials under `object` by the probes, wherever it goes. The file's own meshes already are. */
    light(object: Object3D): void;
    /** Frees their textures on the GPU. */
    dispose(): void;
  };
  /** Absent if the file has none. */
  reflections?: {
    probes: StoredReflectionProbe[];
    /** Gives them to the materials under `object`. If the file has light probes, this is `probes.light`. */
    light(object: Object3D): void;
    /** Frees their textures on the GPU. */
    dispose(): void;
  };
  /** For `renderer.toneMappingExposure`. It suits what people in the level see, and is 1 if the file has none. */
  exposure: number;
  /** What the scene was baked under, in cd/m². `radiance` multiplies the picture, if there is one. */
  sky: Sky;
  /**
   * Frees all that the level has on the GPU, with its geometry, materials and textures. A clone frees only what is its
   * own. Whatever is drawn again is uploaded again.
   */
  dispose(): void;
}

const described = new WeakMap<PlacedLevel, SceneLighting>();

// The shaders read an array texture. These share its bytes, and reach the GPU only if the user draws with them.
function describePage({ texture, lux, maps }: Page<Texture>): SceneLighting['pages'][number] {
  const page: SceneLighting['pages'][number] = { texture, lux };
  for (const name of PUBLIC_MAPS) {
    if (!maps?.names.includes(name)) continue;
    const [{ width, height, texels }, layer] = [maps.data, maps.names.indexOf(name)];
    const own = texels.subarray(layer * width * height, (layer + 1) * width * height);
    page[name] = createTexture({ format: 'rgba8', width, height, texels: own });
  }
  return page;
}

function free({ textures }: Inputs<Texture>): void {
  for (const texture of Object.values(textures)) texture.dispose();
}

function describe(placed: PlacedLevel): SceneLighting {
  const { file, sky, resources } = placed.source;
  const { probes, reflections } = file;
  const light = (object: Object3D): void => bindToProbes(object, placed);
  const pages = placed.original ? lightingOf(placed.original.root)!.pages : [...file.pages.values()].map(describePage);
  return {
    pages,
    groups: placed.level.groups.byName(),
    effects: placed.level.fires,
    bakedLights: placed.bakedLights,
    probes: probes && { light, dispose: () => free(probes) },
    reflections: reflections && {
      probes: reflections.stored.probes,
      light,
      dispose() {
        free(reflections);
        placed.disposeMirror();
      },
    },
    exposure: file.lighting?.exposure ?? 1,
    sky,
    dispose() {
      placed.dispose();
      if (placed.original) return;
      const maps = pages.flatMap((page) => PUBLIC_MAPS.map((name) => page[name]));
      for (const each of [file, sky.picture, ...maps, ...resources]) each?.dispose();
    },
  };
}

/** Of a loaded file, its scene, or a clone of that scene. Undefined if the file is not baked. */
export function lightingOf(loaded: { scene: Object3D } | Object3D): SceneLighting | undefined {
  const placed = PlacedLevel.at('scene' in loaded ? loaded.scene : loaded);
  if (placed && !described.has(placed)) described.set(placed, describe(placed));
  return placed && described.get(placed);
}
