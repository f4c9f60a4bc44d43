import { Navigation } from '../../preview/src/navigation.js';
import { Viewer } from '../../preview/src/viewer.js';

/** Shows the newest state of a bake. It draws only when something has changed. */
export class Picture {
  private readonly viewer: Viewer;
  private readonly navigation: Navigation;
  private shown: Promise<unknown> = Promise.resolve();
  private newest?: Uint8Array<ArrayBuffer>;
  private isFramed = false;
  private isDue = false;
  private metered = 1;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly stops: HTMLInputElement,
  ) {
    this.viewer = new Viewer(canvas);
    this.navigation = new Navigation(canvas, () => this.redraw());
    stops.addEventListener('input', () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  /** The next file is of another scene, so the camera starts afresh. */
  forgetCamera(): void {
    this.isFramed = false;
  }

  /** A file is skipped if a newer one comes before its turn. */
  show(glb: Uint8Array<ArrayBuffer>): Promise<void> {
    this.newest = glb;
    const opened = this.shown.then(() => (this.newest === glb ? this.open(glb) : undefined));
    this.shown = opened.catch(() => undefined);
    return opened;
  }

  private async open(glb: Uint8Array<ArrayBuffer>): Promise<void> {
    const { viewer, navigation } = this;
    const file = await viewer.open(glb.buffer);
    viewer.show('scene', 0);
    if (!this.isFramed) navigation.frame(file.root);
    this.isFramed = true;
    this.draw();
    this.metered = viewer.meter(navigation.camera);
    this.draw();
  }

  private redraw(): void {
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  }

  private draw(): void {
    this.isDue = false;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { camera } = this.navigation;
    this.navigation.project(width / height);
    const exposure = this.metered * 2 ** this.stops.valueAsNumber;
    this.viewer.draw({ camera, exposure, weights: new Map(), seconds: 0, width, height }, false);
  }
}
