// A loaded scene, or a clone of one, with the light groups and fires that are its own.
import {
  type Camera,
  type Color,
  type Light,
  type Material,
  Matrix4,
  type Mesh,
  type Object3D,
  type Scene,
  type Texture,
  Vector2,
  Vector3,
} from 'three';
import type { BakedFile, Surface } from '../../shared/baked_file.js';
import type { Triple } from '../../shared/format.js';
import { FIRE_GROUP } from '../../shared/groups.js';
import { Level } from '../../shared/level.js';
import { isShown, sceneOf } from './ancestors.js';
import type { Backend, Draw } from './backend.js';
import { Director } from './director.js';
import { Fires } from './fires.js';
import { markOf } from './marks.js';
import { isDrawingMirror, Mirror } from './mirror.js';
import type { Sky } from './sky.js';
import { type Survey, surveyOf, turnOff } from './survey.js';

/** What a level shares with its clones. */
export interface Source {
  id: number;
  file: BakedFile<Texture>;
  backend: Backend;
  sky: Sky;
  /** The materials that glow in a light group, with their emission at a weight of 1. */
  glows: WeakMap<Material, { group: string; emission: Triple }>;
  /** The geometry, materials and textures that the loader made. */
  resources: Set<{ dispose(): void }>;
}

const LIVE_FIRES = 16;

const placed = new WeakMap<Object3D, PlacedLevel>();
const [matrix, point, size] = [new Matrix4(), new Vector3(), new Vector2()];

export class PlacedLevel {
  readonly level: Level<Texture>;
  readonly bakedLights: Light[];
  /** Of its scene, at the last frame. */
  survey?: Survey;
  private readonly lights: Light[] = [];
  private readonly fireNodes = new Map<number, Object3D>();
  private readonly glowing = new Set<Material>();
  private readonly fires?: Fires;
  private mirror?: Mirror;

  /** The level at a root that has been loaded or cloned. */
  static at(root: Object3D): PlacedLevel | undefined {
    const director = root.children.find((child) => child instanceof Director);
    return placed.get(root) ?? director?.level?.around(root);
  }

  constructor(
    readonly source: Source,
    readonly root: Object3D,
    readonly original?: PlacedLevel,
  ) {
    placed.set(root, this);
    const onWeights = (): void => this.weighColours();
    this.level = new Level(source.file, { liveFires: LIVE_FIRES, onWeights, original: original?.level.groups });
    const director = this.takeDirector();
    const clones = new Map<Material, Material>();
    root.traverse((object) => {
      const mark = markOf(object);
      if (mark?.file === source.id && mark.light) this.lights.push(object as Light);
      if (mark?.file === source.id && mark.fire !== undefined) this.fireNodes.set(mark.fire, object);
      if (original) this.takeOwnGlow(object as Mesh, clones);
    });
    this.bakedLights = this.lights.filter((light) => markOf(light)?.light?.lightMode === 'baked');
    this.bakedLights.forEach(turnOff);
    this.weighColours();
    if (source.file.fires.length === 0) return;
    root.updateWorldMatrix(true, true);
    this.step([0, 0, 0]);
    const prepare = (draw: Draw): PlacedLevel => this.around(draw.object).prepareFlames(draw);
    this.fires = new Fires(this.level.fires, () => source.backend.flameMaterial(prepare, this));
    director.add(this.fires.group);
  }

  /** The clone of this level that `object` is in, or else this one. */
  around(object: Object3D | null): PlacedLevel {
    if (!object) return this;
    const mark = markOf(object);
    if (!mark?.isRoot || mark.file !== this.source.id) return this.around(object.parent);
    return placed.get(object) ?? new PlacedLevel(this.source, object, this);
  }

  /** From now on, the emission of `material` follows its light group. */
  addGlow(material: Material): void {
    this.glowing.add(material);
    this.weighGlow(material);
  }

  beforeFrame(director: Object3D): void {
    this.level.weigh();
    this.survey = surveyOf(sceneOf(director), this, !this.survey && this.bakedLights.length > 0);
    this.fires?.takeShadows(this.survey);
  }

  advance(director: Object3D, camera: Camera): void {
    // These passes have cameras of their own.
    if (isDrawingMirror() || (sceneOf(director) as Scene).overrideMaterial) return;
    this.step(this.root.worldToLocal(point.setFromMatrixPosition(camera.matrixWorld)).toArray());
    this.fires?.sort(this.survey?.glass ?? [], point.setFromMatrixPosition(camera.matrixWorld));
    this.fires?.shine(this.level.fires.liveLights(this.level.groups.weightOf(FIRE_GROUP)));
  }

  /** Brings the uniforms up to date for one object. */
  prepare(draw: Draw, surface?: Surface<Texture>): this {
    const { renderer, camera, object } = draw;
    const { level, root } = this;
    if (surface?.features.kilnIsMirror) (this.mirror ??= new Mirror(this)).update(draw);
    level.weigh();
    // Also where this pass is not tone-mapped, as those for glass and for post-processing are not.
    level.setExposure(renderer.toneMappingExposure);
    matrix.copy(root.matrixWorld);
    if (!this.source.backend.shadesInWorld) matrix.premultiply(camera.matrixWorldInverse);
    matrix.invert().toArray(level.uniforms.kilnBakeFromEngine);
    if (surface?.glitter) level.uniforms.kilnPiece.set(markOf(object)?.piece ?? [object.id, 0, 1]);
    return this;
  }

  disposeMirror(): void {
    this.mirror?.dispose();
  }

  /** Frees what it has on the GPU that its clones do not share. */
  dispose(): void {
    for (const each of [this.level, this.fires, this.mirror, ...this.glowing]) each?.dispose();
  }

  private prepareFlames(draw: Draw): this {
    const { renderer, camera, object } = draw;
    const bakeFromView = matrix.copy(object.matrixWorld).invert().multiply(camera.matrixWorld).elements;
    const eye = 'isOrthographicCamera' in camera ? bakeFromView.slice(8, 12) : bakeFromView.slice(12);
    const rows = (renderer.getRenderTarget() ?? renderer.getDrawingBufferSize(size)).height;
    this.level.setFlameView(eye, matrix.invert().premultiply(camera.projectionMatrix).elements, rows);
    return this.prepare(draw);
  }

  private step(eye: Triple): void {
    const bakeFromWorld = matrix.copy(this.root.matrixWorld).invert();
    this.level.advance(eye, (index) => {
      const node = this.fireNodes.get(index);
      if (!node || !isShown(node)) return undefined;
      return point.setFromMatrixPosition(node.matrixWorld).applyMatrix4(bakeFromWorld).toArray();
    });
  }

  // drei's Clone makes a plain LOD of it, whose children React goes on owning.
  private takeDirector(): Director {
    const old = this.root.children.find((child) => child.name === 'Kiln' && 'isLOD' in child);
    if (old instanceof Director) return Object.assign(old.clear(), { level: this });
    if (old) old.visible = false;
    const director = new Director(this);
    this.root.add(director);
    return director;
  }

  private takeOwnGlow(mesh: Mesh, clones: Map<Material, Material>): void {
    const shared = mesh.material as Material;
    const glow = this.source.glows.get(shared);
    if (!glow) return;
    const clone = (mesh.material = clones.get(shared) ?? shared.clone());
    clones.set(shared, clone);
    this.source.glows.set(clone, glow);
    this.glowing.add(clone);
  }

  private weighGlow(material: Material & { emissive?: Color }): void {
    const { emission, group } = this.source.glows.get(material)!;
    material.emissive?.fromArray(this.level.groups.weighted(emission, group));
  }

  private weighColours(): void {
    for (const material of this.glowing) this.weighGlow(material);
    for (const light of this.lights) {
      const { colour, lightGroup } = markOf(light)!.light!;
      if (lightGroup) light.color.fromArray(this.level.groups.weighted(colour, lightGroup));
    }
  }
}
