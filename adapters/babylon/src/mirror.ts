// Draws the scene again for the largest mirror in view.
import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import { Constants } from '@babylonjs/core/Engines/constants.js';
import type { BaseTexture } from '@babylonjs/core/Materials/Textures/baseTexture.js';
import { MirrorTexture } from '@babylonjs/core/Materials/Textures/mirrorTexture.js';
import { Color4 } from '@babylonjs/core/Maths/math.color.js';
import { Frustum } from '@babylonjs/core/Maths/math.frustum.js';
import { Plane } from '@babylonjs/core/Maths/math.plane.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { StoredMirror } from '../../shared/format.js';
import type { Level } from '../../shared/level.js';
import { chooseMirror, toleranceOf } from '../../shared/reflections.js';

export class Mirror {
  readonly texture: MirrorTexture;
  private chosen?: { mirror: StoredMirror; clipFromBake: ArrayLike<number> };

  constructor(
    scene: Scene,
    private readonly level: Level<BaseTexture>,
    private readonly worldFromBake: () => Matrix,
  ) {
    const { sky } = level.file.lighting ?? {};
    const texture = new MirrorTexture('Kiln mirror', 1, scene, false, Constants.TEXTURETYPE_HALF_FLOAT);
    this.texture = Object.assign(texture, {
      samples: 4,
      anisotropicFilteringLevel: 1,
      clearColor: sky && !sky.picture ? new Color4(...sky.radiance, 1) : new Color4(0, 0, 0, 1),
    });
    // Also what is out of the camera's own view.
    texture.getCustomRenderList = () => scene.meshes;

    // The reflection must hold plain radiance.
    const processing = scene.imageProcessingConfiguration;
    let before = false;
    texture.onBeforeBindObservable.add(() => {
      before = processing._applyByPostProcess;
      processing._applyByPostProcess = true;
      level.setMirror();
    });
    texture.onAfterUnbindObservable.add(() => {
      processing._applyByPostProcess = before;
      level.setMirror(this.chosen && { ...this.chosen, picture: texture });
    });
    const chooser = scene.onBeforeCameraRenderObservable.add((camera) => this.choose(camera));
    texture.onDisposeObservable.addOnce(() => chooser.remove());
  }

  get isInView(): boolean {
    return this.chosen !== undefined;
  }

  private choose(camera: Camera): void {
    const world = this.worldFromBake();
    const clipFromBake = world.multiply(camera.getViewMatrix()).multiply(camera.getProjectionMatrix());
    const sides = Frustum.GetPlanes(clipFromBake);
    const eye = Vector3.TransformCoordinates(camera.globalPosition, Matrix.Invert(world));
    const mirror = chooseMirror(
      this.level.file.reflections?.stored.mirrors ?? [],
      eye.asArray(),
      ({ centre, radius }) => sides.every((side) => side.dotCoordinate(new Vector3(...centre)) > -radius),
    );
    this.chosen = mirror && { mirror, clipFromBake: clipFromBake.m };
    this.level.setMirror();
    if (!mirror) return;
    const [engine, size] = [camera.getEngine(), this.texture.getSize()];
    const [width, height] = [engine.getRenderWidth(true), engine.getRenderHeight(true)];
    if (size.width !== width || size.height !== height) this.texture.resize({ width, height });
    // A little before the glass, so that the mirror does not hide what it shows. Babylon.js wants it facing away.
    const normal = new Vector3(...mirror.normal);
    const point = normal.scale(0.1 * toleranceOf(mirror)).addInPlaceFromFloats(...mirror.centre);
    this.texture.mirrorPlane = Plane.FromPositionAndNormal(
      Vector3.TransformCoordinates(point, world),
      Vector3.TransformNormal(normal.negate(), world).normalize(),
    );
  }
}
