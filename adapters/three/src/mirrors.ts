// Draws the scene again for the largest mirror in view, with the mirror as its near plane (Lengyel, "Oblique View
// Frustum Depth Projection and Clipping", 2005).
import {
  Camera,
  Color,
  Frustum,
  HalfFloatType,
  Matrix4,
  type Mesh,
  type Object3D,
  Plane,
  type Scene,
  Sphere,
  type Texture,
  Vector2,
  Vector3,
  Vector4,
  type WebGLRenderer,
  WebGLRenderTarget,
} from 'three';
import type { StoredMirror } from '../../shared/format.js';
import { chooseMirror, toleranceOf } from '../../shared/reflections.js';
import { runAfterHook } from './hooks.js';

const FLIP_X = new Matrix4().makeScale(-1, 1, 1);

function reflectionIn({ normal: { x, y, z }, constant: w }: Plane): Matrix4 {
  const columns = [x, y, z, w].flatMap((value) => [-2 * x * value, -2 * y * value, -2 * z * value, 0]);
  return new Matrix4().fromArray(columns.map((value, i) => value + (i % 5 === 0 ? 1 : 0)));
}

/** `plane` is in the projection's view space. */
function moveNearPlane(projection: Matrix4, { normal, constant }: Plane): void {
  const near = new Vector4(normal.x, normal.y, normal.z, constant);
  const corner = new Vector4(Math.sign(near.x), Math.sign(near.y), 1, 1).applyMatrix4(projection.clone().invert());
  const { elements } = projection;
  for (const [i, value] of near
    .multiplyScalar(2 / near.dot(corner))
    .toArray()
    .entries())
    elements[4 * i + 2] = value - (elements[4 * i + 3] ?? 0);
}

export class Mirrors {
  readonly uniforms = {
    kilnMirror: { value: null as Texture | null },
    kilnMirrorPlane: { value: new Vector4(0, 0, 0, 0) },
    kilnMirrorTolerance: { value: 0 },
    kilnMirrorFromBake: { value: new Matrix4() },
  };
  private readonly target = new WebGLRenderTarget(1, 1, { type: HalfFloatType, samples: 4 });
  private drawing = false;
  private drawn?: { frame: number; camera: Camera };
  private mirrored?: Camera;

  /** `sky` shows where the scene has no background. */
  constructor(
    private readonly mirrors: StoredMirror[],
    private readonly root: Object3D,
    private readonly sky: Color,
  ) {}

  /** Whether the file's material of that index is on a mirror. */
  usesMaterial(index: number | undefined): boolean {
    return this.mirrors.some(({ material }) => material === index);
  }

  /** From now on, the reflection is brought up to date before `mesh` is drawn. */
  follow(mesh: Mesh): void {
    runAfterHook(mesh, 'onBeforeRender', (renderer, scene, camera) => this.update(renderer, scene, camera));
  }

  dispose(): void {
    this.target.dispose();
  }

  private update(renderer: WebGLRenderer, scene: Scene, camera: Camera): void {
    if (this.drawing || (this.drawn?.frame === renderer.info.render.frame && this.drawn.camera === camera)) return;
    const { kilnMirror, kilnMirrorPlane, kilnMirrorTolerance } = this.uniforms;
    kilnMirror.value = null;
    kilnMirrorPlane.value.setScalar(0);
    const viewFromBake = camera.matrixWorldInverse.clone().multiply(this.root.matrixWorld);
    const frustum = new Frustum().setFromProjectionMatrix(viewFromBake.clone().premultiply(camera.projectionMatrix));
    const eye = new Vector3().setFromMatrixPosition(viewFromBake.clone().invert());
    const mirror = chooseMirror(this.mirrors, eye.toArray(), ({ centre, radius }) =>
      frustum.intersectsSphere(new Sphere(new Vector3(...centre), radius)),
    );
    if (mirror && !scene.overrideMaterial) {
      const plane = new Plane().setFromNormalAndCoplanarPoint(
        new Vector3(...mirror.normal),
        new Vector3(...mirror.centre),
      );
      this.draw(renderer, scene, this.mirror(camera, plane.clone().applyMatrix4(this.root.matrixWorld), mirror));
      kilnMirror.value = this.target.texture;
      kilnMirrorPlane.value.set(...mirror.normal, plane.constant);
      kilnMirrorTolerance.value = toleranceOf(mirror);
    }
    this.drawn = { frame: renderer.info.render.frame, camera };
  }

  // It is flipped from left to right as well, so that triangles keep their winding.
  private mirror(camera: Camera, plane: Plane, mirror: StoredMirror): Camera {
    const seen = (this.mirrored ??= Object.assign(new Camera(), { matrixAutoUpdate: false }));
    Object.assign(seen, { isOrthographicCamera: 'isOrthographicCamera' in camera && camera.isOrthographicCamera });
    seen.layers.mask = camera.layers.mask;
    seen.matrix.copy(reflectionIn(plane)).multiply(camera.matrixWorld).multiply(FLIP_X);
    seen.updateMatrixWorld(true);
    seen.projectionMatrix.copy(FLIP_X).multiply(camera.projectionMatrix).multiply(FLIP_X);
    // A little before the glass, so that the mirror does not hide what it shows.
    plane.constant -= 0.1 * toleranceOf(mirror) * this.root.matrixWorld.getMaxScaleOnAxis();
    moveNearPlane(seen.projectionMatrix, plane.applyMatrix4(seen.matrixWorldInverse));
    seen.projectionMatrixInverse.copy(seen.projectionMatrix).invert();
    this.uniforms.kilnMirrorFromBake.value
      .multiplyMatrices(seen.projectionMatrix, seen.matrixWorldInverse)
      .multiply(this.root.matrixWorld);
    return seen;
  }

  private draw(renderer: WebGLRenderer, scene: Scene, camera: Camera): void {
    const [target, face, level] = [
      renderer.getRenderTarget(),
      renderer.getActiveCubeFace(),
      renderer.getActiveMipmapLevel(),
    ];
    const [clearColour, clearAlpha] = [renderer.getClearColor(new Color()), renderer.getClearAlpha()];
    const viewport = renderer.getCurrentViewport(new Vector4());
    const { xr, shadowMap, info, autoClear } = renderer;
    const [inXr, updatesShadows, resetsInfo] = [xr.enabled, shadowMap.autoUpdate, info.autoReset];
    const { width, height } = target ?? renderer.getDrawingBufferSize(new Vector2());
    this.target.setSize(width, height);
    this.drawing = renderer.autoClear = true;
    xr.enabled = shadowMap.autoUpdate = info.autoReset = false;
    try {
      renderer.setRenderTarget(this.target);
      renderer.setClearColor(this.sky, 1);
      renderer.render(scene, camera);
    } finally {
      this.drawing = false;
      [xr.enabled, shadowMap.autoUpdate, info.autoReset, renderer.autoClear] = [
        inXr,
        updatesShadows,
        resetsInfo,
        autoClear,
      ];
      renderer.setRenderTarget(target, face, level);
      renderer.setClearColor(clearColour, clearAlpha);
      renderer.state.viewport(viewport);
    }
  }
}
