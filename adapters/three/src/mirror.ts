// Draws the scene again for the largest mirror in view, with the mirror as its near plane (Lengyel, "Oblique View
// Frustum Depth Projection and Clipping", 2005).
import {
  Camera,
  Color,
  Frustum,
  Matrix4,
  Plane,
  type RenderTarget,
  Sphere,
  Vector2,
  Vector3,
  Vector4,
  WebGLCoordinateSystem,
  type WebGLRenderTarget,
} from 'three';
import type { StoredMirror } from '../../shared/format.js';
import { chooseMirror, toleranceOf } from '../../shared/reflections.js';
import type { Draw } from './backend.js';
import type { PlacedLevel } from './placed_level.js';

let drawing = false;

export const isDrawingMirror = (): boolean => drawing;

function reflectionIn({ normal: { x, y, z }, constant: w }: Plane): Matrix4 {
  const columns = [x, y, z, w].flatMap((value) => [-2 * x * value, -2 * y * value, -2 * z * value, 0]);
  return new Matrix4().fromArray(columns.map((value, i) => value + (i % 5 === 0 ? 1 : 0)));
}

/** `plane` is in the camera's view space. */
function moveNearPlane(camera: Camera, { normal, constant }: Plane): void {
  const { projectionMatrix, reversedDepth, coordinateSystem } = camera;
  const [nearDepth, farDepth] = reversedDepth ? [1, 0] : [coordinateSystem === WebGLCoordinateSystem ? -1 : 0, 1];
  const near = new Vector4(normal.x, normal.y, normal.z, constant);
  const corner = new Vector4(Math.sign(near.x), Math.sign(near.y), farDepth, 1);
  near.multiplyScalar((farDepth - nearDepth) / near.dot(corner.applyMatrix4(projectionMatrix.clone().invert())));
  const { elements } = projectionMatrix;
  for (const [i, value] of near.toArray().entries()) elements[4 * i + 2] = value + nearDepth * elements[4 * i + 3]!;
  camera.projectionMatrixInverse.copy(projectionMatrix).invert();
}

/** Each renderer counts its calls of `render` under another name. */
function countRenders({ info }: Draw['renderer']): number {
  return (info as { calls?: number }).calls ?? info.render.frame;
}

export class Mirror {
  private readonly target: RenderTarget;
  private readonly camera = Object.assign(new Camera(), { matrixAutoUpdate: false });
  private drawn?: { renders: number; camera: Camera };

  constructor(private readonly owner: PlacedLevel) {
    this.target = owner.source.backend.renderTarget();
  }

  /** Brings the reflection up to date, at most once for each picture. */
  update(draw: Draw): void {
    const { renderer, scene, camera, object } = draw;
    if (drawing || (this.drawn?.renders === countRenders(renderer) && this.drawn.camera === camera)) return;
    const { level, root, source } = this.owner;
    level.setMirror();
    const mirror = scene.overrideMaterial ? undefined : this.choose(camera);
    if (mirror) {
      this.reflect(camera, mirror);
      this.draw(draw);
      const clipFromBake = new Matrix4()
        .makeScale(1, source.backend.drawsTopDown(renderer) ? -1 : 1, 1)
        .multiply(this.camera.projectionMatrix)
        .multiply(this.camera.matrixWorldInverse)
        .multiply(root.matrixWorld);
      level.setMirror({ mirror, picture: this.target.texture, clipFromBake: clipFromBake.elements });
      // WebGLRenderer had set these for the object, before it was drawn in the mirror too.
      object.modelViewMatrix.multiplyMatrices(camera.matrixWorldInverse, object.matrixWorld);
      object.normalMatrix.getNormalMatrix(object.modelViewMatrix);
    }
    this.drawn = { renders: countRenders(renderer), camera };
  }

  dispose(): void {
    this.owner.level.setMirror();
    this.target.dispose();
  }

  private choose(camera: Camera): StoredMirror | undefined {
    const viewFromBake = camera.matrixWorldInverse.clone().multiply(this.owner.root.matrixWorld);
    const clipFromBake = viewFromBake.clone().premultiply(camera.projectionMatrix);
    const frustum = new Frustum().setFromProjectionMatrix(clipFromBake, camera.coordinateSystem, camera.reversedDepth);
    const eye = new Vector3().setFromMatrixPosition(viewFromBake.invert());
    return chooseMirror(this.owner.source.file.reflections?.stored.mirrors ?? [], eye.toArray(), ({ centre, radius }) =>
      frustum.intersectsSphere(new Sphere(new Vector3(...centre), radius)),
    );
  }

  // It is flipped from left to right as well, so that triangles keep their winding.
  private reflect(camera: Camera, mirror: StoredMirror): void {
    const [seen, worldFromBake, flip] = [this.camera, this.owner.root.matrixWorld, new Matrix4().makeScale(-1, 1, 1)];
    const plane = new Plane()
      .setFromNormalAndCoplanarPoint(new Vector3(...mirror.normal), new Vector3(...mirror.centre))
      .applyMatrix4(worldFromBake);
    const { isOrthographicCamera, near, far } = camera as Camera & Record<string, unknown>;
    Object.assign(seen, { isOrthographicCamera, near, far, _reversedDepth: camera.reversedDepth });
    seen.coordinateSystem = camera.coordinateSystem;
    seen.layers.mask = camera.layers.mask;
    seen.matrix.copy(reflectionIn(plane)).multiply(camera.matrixWorld).multiply(flip);
    seen.updateMatrixWorld(true);
    seen.projectionMatrix.copy(flip).multiply(camera.projectionMatrix).multiply(flip);
    // A little before the glass, so that the mirror does not hide what it shows.
    plane.constant -= 0.1 * toleranceOf(mirror) * worldFromBake.getMaxScaleOnAxis();
    moveNearPlane(seen, plane.applyMatrix4(seen.matrixWorldInverse));
  }

  private draw({ renderer, scene }: Draw): void {
    const { xr, shadowMap, info, autoClear } = renderer;
    const before = [renderer.getRenderTarget(), renderer.getActiveCubeFace(), renderer.getActiveMipmapLevel()] as const;
    const clear = [renderer.getClearColor(new Color()), renderer.getClearAlpha()] as const;
    const flags = [xr.enabled, shadowMap.autoUpdate, info.autoReset, autoClear] as const;
    const viewport = 'getCurrentViewport' in renderer ? renderer.getCurrentViewport(new Vector4()) : undefined;
    const nodes = renderer as { getMRT?(): unknown; setMRT?(targets: unknown): void };
    const targets = nodes.getMRT?.();
    const { width, height } = before[0] ?? renderer.getDrawingBufferSize(new Vector2());
    const { radiance, picture } = this.owner.source.sky;
    this.target.setSize(width, height);
    drawing = renderer.autoClear = true;
    xr.enabled = shadowMap.autoUpdate = info.autoReset = false;
    try {
      nodes.setMRT?.(null);
      renderer.setRenderTarget(this.target as WebGLRenderTarget);
      // It shows where the scene has no background.
      renderer.setClearColor(picture ? 0 : radiance, 1);
      renderer.render(scene, this.camera);
    } finally {
      drawing = false;
      [xr.enabled, shadowMap.autoUpdate, info.autoReset, renderer.autoClear] = flags;
      nodes.setMRT?.(targets);
      renderer.setRenderTarget(...before);
      renderer.setClearColor(...clear);
      if (viewport) renderer.state.viewport(viewport);
    }
  }
}
