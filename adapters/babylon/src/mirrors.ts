// Draws the scene again for the largest mirror in view.
import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import { Constants } from '@babylonjs/core/Engines/constants.js';
import type { Effect } from '@babylonjs/core/Materials/effect.js';
import { MirrorTexture } from '@babylonjs/core/Materials/Textures/mirrorTexture.js';
import { Color4 } from '@babylonjs/core/Maths/math.color.js';
import { Frustum } from '@babylonjs/core/Maths/math.frustum.js';
import { Plane } from '@babylonjs/core/Maths/math.plane.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { StoredMirror, Triple } from '../../shared/format.js';
import { chooseMirror, toleranceOf } from '../../shared/reflections.js';

export class Mirrors {
  readonly texture: MirrorTexture;
  private chosen?: { mirror: StoredMirror; clipFromBake: Matrix };
  private drawing = false;

  /** `sky` shows where nothing is drawn. */
  constructor(
    scene: Scene,
    private readonly mirrors: StoredMirror[],
    private readonly worldFromBake: () => Matrix,
    sky: Triple,
  ) {
    const texture = new MirrorTexture('Kiln mirror', { ratio: 1 }, scene, false, Constants.TEXTURETYPE_HALF_FLOAT);
    this.texture = Object.assign(texture, {
      samples: 4,
      anisotropicFilteringLevel: 1,
      clearColor: new Color4(...sky, 1),
    });
    // Also what is out of the camera's own view.
    texture.getCustomRenderList = () => scene.meshes;

    // The reflection must hold plain radiance, however bright.
    const processing = scene.imageProcessingConfiguration;
    processing.skipFinalColorClamp = true;
    let before = false;
    texture.onBeforeBindObservable.add(() => {
      before = processing._applyByPostProcess;
      processing._applyByPostProcess = this.drawing = true;
    });
    texture.onAfterUnbindObservable.add(() => {
      processing._applyByPostProcess = before;
      this.drawing = false;
    });
    const chooser = scene.onBeforeCameraRenderObservable.add((camera) => this.choose(camera));
    texture.onDisposeObservable.addOnce(() => chooser.remove());
  }

  get isInView(): boolean {
    return this.chosen !== undefined;
  }

  /** Whether the file's material of that index is on a mirror. */
  usesMaterial(index: number): boolean {
    return this.mirrors.some(({ material }) => material === index);
  }

  bind(effect: Effect): void {
    const chosen = this.drawing ? undefined : this.chosen;
    effect.setTexture('kilnMirror', chosen ? this.texture : null);
    if (!chosen) return void effect.setFloat4('kilnMirrorPlane', 0, 0, 0, 0);
    const { normal, centre } = chosen.mirror;
    effect.setFloat4('kilnMirrorPlane', ...normal, -Vector3.Dot(new Vector3(...normal), new Vector3(...centre)));
    effect.setFloat('kilnMirrorTolerance', toleranceOf(chosen.mirror));
    effect.setMatrix('kilnMirrorFromBake', chosen.clipFromBake);
  }

  private choose(camera: Camera): void {
    const world = this.worldFromBake();
    const clipFromBake = world.multiply(camera.getViewMatrix()).multiply(camera.getProjectionMatrix());
    const sides = Frustum.GetPlanes(clipFromBake);
    const eye = Vector3.TransformCoordinates(camera.globalPosition, Matrix.Invert(world));
    const mirror = chooseMirror(this.mirrors, eye.asArray(), ({ centre, radius }) =>
      sides.every((side) => side.dotCoordinate(new Vector3(...centre)) > -radius),
    );
    this.chosen = mirror && { mirror, clipFromBake };
    if (!mirror) return;
    // A little before the glass, so that the mirror does not hide what it shows. Babylon.js wants it facing away.
    const normal = new Vector3(...mirror.normal);
    const point = normal.scale(0.1 * toleranceOf(mirror)).addInPlaceFromFloats(...mirror.centre);
    this.texture.mirrorPlane = Plane.FromPositionAndNormal(
      Vector3.TransformCoordinates(point, world),
      Vector3.TransformNormal(normal.negate(), world).normalize(),
    );
  }
}
