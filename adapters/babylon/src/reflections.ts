import { Constants } from '@babylonjs/core/Engines/constants.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { RawTexture2DArray } from '@babylonjs/core/Materials/Textures/rawTexture2DArray.js';
import { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import type { Node } from '@babylonjs/core/node.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { Lighting, StoredPage } from '../../shared/format.js';
import type { Engine } from '../../shared/pages.js';
import { type LoadedReflections, loadSpecularMaps, RECORDS_PER_ROW } from '../../shared/reflections.js';
import { Mirrors } from './mirrors.js';
import { KilnReflectionPlugin, type ReflectionSources } from './reflection_plugin.js';

const { TEXTUREFORMAT_RGBA, TEXTURE_NEAREST_SAMPLINGMODE, TEXTURETYPE_FLOAT } = Constants;

/** One file's reflections. Their textures are freed with its root. */
export class Reflections {
  private readonly common: ReflectionSources;
  private readonly mirrors?: Mirrors;
  private readonly maps = new Map<StoredPage, BaseTexture>();

  constructor(
    private readonly engine: Engine<BaseTexture>,
    private readonly scene: Scene,
    root: Node | null,
    { stored, atlas, counts, records }: LoadedReflections,
    sky: Lighting['sky'],
  ) {
    const rows = records.length / 4 / RECORDS_PER_ROW;
    const worldFromBake = (): Matrix => root?.getWorldMatrix() ?? Matrix.Identity();
    this.common = {
      records: RawTexture.CreateRGBATexture(
        records,
        RECORDS_PER_ROW,
        rows,
        scene,
        false,
        false,
        TEXTURE_NEAREST_SAMPLINGMODE,
        TEXTURETYPE_FLOAT,
      ),
      atlas: engine.hdrTexture(atlas),
      counts,
      worldFromBake,
    };
    if (stored.mirrors.length > 0)
      this.mirrors = new Mirrors(scene, stored.mirrors, worldFromBake, sky && !sky.picture ? sky.radiance : [0, 0, 0]);
    root?.onDisposeObservable.addOnce(() => {
      for (const texture of [this.common.records, this.common.atlas, this.mirrors?.texture, ...this.maps.values()])
        texture?.dispose();
    });
  }

  /** For a material without a lightmap. */
  addTo(material: Material): void {
    this.add(material, this.common);
  }

  /** `index` is that of the material that it is, or was cloned from. */
  async addToLoaded(material: Material, index: number, page: StoredPage | undefined): Promise<void> {
    if (page && !this.maps.has(page)) {
      const { bytes, side, layers } = await loadSpecularMaps(this.engine, page);
      this.maps.set(
        page,
        new RawTexture2DArray(
          bytes,
          side,
          side,
          layers,
          TEXTUREFORMAT_RGBA,
          this.scene,
          false,
          false,
          TEXTURE_NEAREST_SAMPLINGMODE,
        ),
      );
    }
    const mirrors = this.mirrors?.usesMaterial(index) ? this.mirrors : undefined;
    this.add(material, { ...this.common, maps: page && this.maps.get(page), mirrors });
  }

  private add(material: Material, sources: ReflectionSources): void {
    if (material instanceof PBRMaterial && material.shaderLanguage === ShaderLanguage.GLSL)
      new KilnReflectionPlugin(material, sources);
  }
}
