import { copyLighting } from 'kiln-three';
import { type Material, Mesh, MeshBasicMaterial, MeshLambertMaterial, type MeshStandardMaterial, Texture } from 'three';
import type { BakedFile } from './baked_file.js';

export type SurfaceView = 'scene' | 'light' | 'texels';

const GREY = 0.6;

const CHECKER = `
  ivec2 cell = ivec2( floor( vLightMapUv * vec2( textureSize( lightMap, 0 ) ) ) );
  vec3 tint = ( ( cell.x >> 3 ) + ( cell.y >> 3 ) ) % 2 == 0 ? vec3( 1.0, 0.8, 0.55 ) : vec3( 0.55, 0.75, 1.0 );
  gl_FragColor = vec4( tint * ( ( cell.x + cell.y ) % 2 == 0 ? 0.85 : 0.5 ), 1.0 );`;

/** A grey stand-in that keeps the material's holes. */
function standIn(source: MeshStandardMaterial, view: SurfaceView): Material {
  const { side, alphaTest, transparent, opacity, depthWrite, lightMap } = source;
  const shape = {
    side,
    alphaTest,
    transparent,
    opacity,
    depthWrite,
    map: alphaTest > 0 || transparent ? source.map : null,
  };
  const material = copyLighting(source, lightMap ? new MeshBasicMaterial(shape) : new MeshLambertMaterial(shape));
  const checked = view === 'texels' && lightMap !== null;
  const addLighting = material.onBeforeCompile.bind(material);
  material.onBeforeCompile = (shader, renderer) => {
    addLighting(shader, renderer);
    shader.fragmentShader = shader.fragmentShader
      .replace('#include <color_fragment>', `diffuseColor.rgb = vec3( ${GREY} );`)
      .replace('#include <dithering_fragment>', checked ? CHECKER : '$&');
  };
  material.customProgramCacheKey = () => `stand-in ${checked}`;
  return material;
}

/** Swaps a file's materials between the ways of looking at it. */
export class Views {
  private readonly originals = new Map<Mesh, MeshStandardMaterial>();
  private readonly standIns = new Map<string, Material>();

  constructor(file: BakedFile) {
    file.root.traverse((object) => {
      if (object instanceof Mesh) this.originals.set(object as Mesh, object.material as MeshStandardMaterial);
    });
    const allLightmapped = [...this.originals.values()].every((material) => material.lightMap);
    if (allLightmapped || file.lighting.probes)
      for (const light of file.lighting.bakedLights) light.layers.disableAll();
  }

  show(view: SurfaceView): void {
    for (const [mesh, original] of this.originals) {
      const key = `${view} ${original.uuid}`;
      mesh.material = view === 'scene' ? original : (this.standIns.get(key) ?? standIn(original, view));
      this.standIns.set(key, mesh.material);
    }
  }

  /** Frees what the file holds on the GPU. */
  dispose(): void {
    for (const mesh of this.originals.keys()) mesh.geometry.dispose();
    for (const material of [...this.originals.values(), ...this.standIns.values()]) {
      for (const value of Object.values(material)) if (value instanceof Texture) value.dispose();
      material.dispose();
    }
  }
}
