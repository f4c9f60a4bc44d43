// A loaded file in a scene: it keeps the level's lights, fires and uniforms up to date, until its root is disposed.
import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import type { Light } from '@babylonjs/core/Lights/light.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import type { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import type { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { Node } from '@babylonjs/core/node.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { BakedFile, Surface } from '../../shared/baked_file.js';
import type { Triple } from '../../shared/format.js';
import { FIRE_GROUP } from '../../shared/groups.js';
import { Level } from '../../shared/level.js';
import { Fires } from './fires.js';
import { Mirror } from './mirror.js';
import { MASKED_LIGHTS } from './surface_code.js';

const LIVE_FIRES = 4;

let filesLoaded = 0;

export class PlacedLevel {
  readonly level: Level<BaseTexture>;
  readonly mirror?: Mirror;
  /** Each mixed light's channel of the shadow mask. */
  readonly channels = new Map<Light, number>();
  /** For glitter: each mesh's node, its primitive, and how many primitives the node has. */
  readonly pieces = new WeakMap<AbstractMesh, Triple>();
  /** Textures besides the file's own. */
  readonly textures = new Set<BaseTexture>();
  isDisposed = false;
  private readonly id = filesLoaded++;
  private readonly colours: { colour: Color3; whole: Triple; group: string; material?: Material }[] = [];
  readonly fires?: Fires;
  private readonly matrix = new Matrix();

  /** `nodeAt` finds a node by its index in the file. */
  constructor(
    file: BakedFile<BaseTexture>,
    readonly scene: Scene,
    readonly root: TransformNode | null,
    private readonly nodeAt: (index: number) => TransformNode | undefined,
  ) {
    this.level = new Level(file, { liveFires: LIVE_FIRES, onWeights: () => this.weighColours() });
    // Mirrors, glass and post-processes would otherwise see nothing brighter than 30 cd/m².
    scene.imageProcessingConfiguration.skipFinalColorClamp = true;
    // Metadata is what a clone of the root keeps.
    if (root) root.metadata = { ...(root.metadata as object), kilnFile: this.id };
    if (file.reflections?.stored.mirrors.length)
      this.mirror = new Mirror(scene, this.level, () => this.worldFromBake());
    if (file.fires.length > 0) {
      // The loader keeps the root disabled until it has finished.
      this.step(Vector3.Zero(), () => true);
      this.fires = new Fires(this);
    }
    const observer = scene.onBeforeCameraRenderObservable.add((camera) => this.advance(camera));
    const dispose = (): void => {
      observer.remove();
      this.isDisposed = true;
      for (const each of [this.level, file, this.fires, this.mirror?.texture, ...this.textures]) each?.dispose();
    };
    if (root) root.onDisposeObservable.addOnce(dispose);
    else scene.onDisposeObservable.addOnce(dispose);
  }

  /** From now on, `colour` is its present value times the weight of the group, if there is one of that name. */
  followGroup(colour: Color3, group: unknown, material?: Material): void {
    if (typeof group === 'string' && this.level.groups.names.includes(group))
      this.colours.push({ colour, whole: colour.asArray(), group, material });
  }

  /** Brings the uniforms up to date for one mesh. */
  prepare(mesh: AbstractMesh, surface?: Surface<BaseTexture>): Level<BaseTexture> {
    const { level } = this;
    level.setExposure(this.scene.imageProcessingConfiguration.exposure);
    this.worldFromBake(mesh).invertToRef(this.matrix).copyToArray(level.uniforms.kilnBakeFromEngine);
    if (surface?.glitter) level.uniforms.kilnPiece.set(this.pieces.get(mesh) ?? [mesh.uniqueId, 0, 1]);
    if (surface?.features.kilnHasShadowMask)
      level.uniforms.kilnLightCodes.set(
        mesh.lightSources.slice(0, MASKED_LIGHTS).map((light) => 2 + (this.channels.get(light) ?? -1)),
      );
    return level;
  }

  /** Of the clone of the root that `node` is in, or else of the root. */
  private worldFromBake(node?: Node | null): Matrix {
    if (!node) return this.root?.getWorldMatrix() ?? Matrix.Identity();
    const isRoot = (node.metadata as { kilnFile?: number } | null)?.kilnFile === this.id;
    return isRoot ? node.getWorldMatrix() : this.worldFromBake(node.parent);
  }

  private advance(camera: Camera): void {
    this.step(camera.globalPosition, (node) => node.isEnabled() && node.isVisible);
    this.fires?.sort(camera.globalPosition);
    this.fires?.shine(this.level.fires.liveLights(this.level.groups.weightOf(FIRE_GROUP)));
  }

  private step(eye: Vector3, isShown: (node: TransformNode) => boolean): void {
    const bakeFromWorld = Matrix.Invert(this.root?.computeWorldMatrix() ?? Matrix.Identity());
    const inBake = (point: Vector3): Triple => Vector3.TransformCoordinates(point, bakeFromWorld).asArray();
    this.level.advance(inBake(eye), (index) => {
      const node = this.nodeAt(index);
      return node && isShown(node) ? inBake(node.getAbsolutePosition()) : undefined;
    });
  }

  private weighColours(): void {
    for (const { colour, whole, group, material } of this.colours) {
      colour.fromArray(this.level.groups.weighted(whole, group));
      if (material?.isFrozen) material.markDirty(true);
    }
  }
}
