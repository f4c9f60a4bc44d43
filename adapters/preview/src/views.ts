import { copyLighting } from 'kiln-three';
import {
  type BufferGeometry,
  type Material,
  type Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  type MeshStandardMaterial,
} from 'three';
import { FLAME_ATTRIBUTE } from '../../shared/effects/flame_mesh.js';
import { isShown } from '../../three/src/ancestors.js';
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
  material.onBeforeCompile = (shader) => {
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
  private readonly flames: Mesh<BufferGeometry, Material>[] = [];
  private readonly standIns = new Map<string, Material>();

  constructor(file: BakedFile) {
    file.root.traverse((object) => {
      const mesh = object as Mesh<BufferGeometry, MeshStandardMaterial>;
      if (mesh.isMesh && mesh.geometry.hasAttribute(FLAME_ATTRIBUTE)) this.flames.push(mesh);
      else if (mesh.isMesh) this.originals.set(mesh, mesh.material);
    });
  }

  /** The file's own that are shown. */
  get meshes(): Mesh[] {
    return [...this.originals.keys()].filter(isShown);
  }

  /** Calls `measure` while the mesh is white and solid, so that its radiance is its baked light over pi. */
  whileWhite<Result>(mesh: Mesh, measure: () => Result): Result {
    const [shown, source] = [mesh.material, this.originals.get(mesh)!];
    const Kind = source.lightMap ? MeshBasicMaterial : MeshLambertMaterial;
    const white = this.standIns.get(`white ${source.uuid}`) ?? copyLighting(source, new Kind({ side: source.side }));
    this.standIns.set(`white ${source.uuid}`, (mesh.material = white));
    const result = measure();
    mesh.material = shown;
    return result;
  }

  show(view: SurfaceView): void {
    for (const flames of this.flames) flames.material.visible = view === 'scene';
    for (const [mesh, original] of this.originals) {
      const key = `${view} ${original.uuid}`;
      mesh.material = view === 'scene' ? original : (this.standIns.get(key) ?? standIn(original, view));
      this.standIns.set(key, mesh.material);
    }
  }

  dispose(): void {
    for (const material of this.standIns.values()) material.dispose();
  }
}
