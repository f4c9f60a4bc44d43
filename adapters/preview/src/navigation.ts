import { Box3, Euler, type Object3D, PerspectiveCamera, Sphere, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

const RADIANS_A_PIXEL = 0.004;
const STEPS: Record<string, [number, number, number]> = {
  KeyW: [0, 0, -1],
  KeyS: [0, 0, 1],
  KeyA: [-1, 0, 0],
  KeyD: [1, 0, 0],
  KeyQ: [0, -1, 0],
  KeyE: [0, 1, 0],
};

/** The camera, which either orbits a target or walks. */
export class Navigation {
  readonly camera = new PerspectiveCamera(60);
  private readonly orbit: OrbitControls;
  private readonly held = new Set<string>();
  private readonly bounds = new Sphere();

  constructor(
    canvas: HTMLCanvasElement,
    private readonly onChange: () => void,
  ) {
    this.orbit = new OrbitControls(this.camera, canvas);
    this.orbit.addEventListener('change', onChange);
    canvas.addEventListener('pointerdown', () => canvas.focus());
    canvas.addEventListener('pointermove', (event) => this.look(event));
    canvas.addEventListener('keydown', (event) => this.held.add(event.code));
    canvas.addEventListener('keyup', (event) => this.held.delete(event.code));
    canvas.addEventListener('blur', () => this.held.clear());
  }

  /** Without an eye and a target, shows the whole of `root`. */
  frame(root: Object3D, eye?: Vector3, target?: Vector3): void {
    const { center, radius } = new Box3().setFromObject(root).getBoundingSphere(this.bounds);
    this.camera.position.copy(eye ?? new Vector3(0.6, 0.9, 1.5).multiplyScalar(radius).add(center));
    this.orbit.target.copy(target ?? center);
    this.orbit.update();
  }

  setWalking(walking: boolean): void {
    this.orbit.enabled = !walking;
    if (walking) return;
    const ahead = this.camera.getWorldDirection(new Vector3()).multiplyScalar(this.bounds.radius / 4);
    this.orbit.target.copy(this.camera.position).add(ahead);
  }

  /** Moves by the keys that are held. Shift runs. */
  advance(seconds: number): void {
    const step = new Vector3();
    for (const key of this.held) step.add(new Vector3(...(STEPS[key] ?? [0, 0, 0])));
    if (this.orbit.enabled || step.lengthSq() === 0) return;
    const heading = new Euler().setFromQuaternion(this.camera.quaternion, 'YXZ').y;
    const speed = (this.bounds.radius / 6) * (this.held.has('ShiftLeft') ? 3 : 1);
    this.camera.position.addScaledVector(step.normalize().applyEuler(new Euler(0, heading, 0)), speed * seconds);
    this.onChange();
  }

  /** Fits the projection to the window, and its depth range to the scene. */
  project(aspect: number): void {
    this.camera.aspect = aspect;
    this.camera.far = this.camera.position.distanceTo(this.bounds.center) + 2 * this.bounds.radius;
    this.camera.near = this.camera.far / 1500;
    this.camera.updateProjectionMatrix();
  }

  private look(event: PointerEvent): void {
    if (this.orbit.enabled || event.buttons === 0) return;
    const angles = new Euler().setFromQuaternion(this.camera.quaternion, 'YXZ');
    angles.y -= event.movementX * RADIANS_A_PIXEL;
    angles.x = Math.max(-1.5, Math.min(1.5, angles.x - event.movementY * RADIANS_A_PIXEL));
    this.camera.quaternion.setFromEuler(angles);
    this.onChange();
  }
}
