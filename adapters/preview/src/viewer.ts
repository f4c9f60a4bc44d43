import {
  Color,
  DoubleSide,
  Mesh,
  MeshBasicMaterial,
  NeutralToneMapping,
  type Object3D,
  OrthographicCamera,
  PlaneGeometry,
  Raycaster,
  Scene,
  type Vector2,
  type Vector3,
  WebGLRenderer,
} from 'three';
import { type BakedFile, readBakedFile } from './baked_file.js';
import { meterExposure } from './exposure.js';
import { Navigation } from './navigation.js';
import { reflectionMarkers } from './reflection_markers.js';
import { type SurfaceView, Views } from './views.js';

export type View = SurfaceView | 'atlas' | 'reflections';

/** Draws one baked file, and only when something has changed. */
export class Viewer {
  readonly navigation: Navigation;
  private readonly renderer: WebGLRenderer;
  private scene = new Scene();
  private file?: BakedFile;
  private views?: Views;
  private markers?: Object3D;
  private view: View = 'scene';
  private stale = true;
  // Upside down, since a page's top row is at v = 0.
  private readonly sheet = new Mesh(
    new PlaneGeometry(2, 2).scale(1, -1, 1),
    new MeshBasicMaterial({ side: DoubleSide }),
  );

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.renderer.toneMapping = NeutralToneMapping;
    this.navigation = new Navigation(canvas, () => (this.stale = true));
    window.addEventListener('resize', () => (this.stale = true));
    let last = 0;
    this.renderer.setAnimationLoop((now) => {
      this.navigation.advance(Math.min((now - last) / 1000, 0.1));
      last = now;
      if (this.stale) this.draw();
    });
  }

  /** If this throws, the file that was open stays open. */
  async open(bytes: ArrayBuffer): Promise<BakedFile> {
    const file = await readBakedFile(bytes, this.renderer);
    this.views?.dispose();
    this.file?.lighting.sky.picture?.dispose();
    this.file?.lighting.probes?.dispose();
    this.file?.lighting.reflections?.dispose();
    this.markers?.traverse((object) => (object as Partial<Mesh>).geometry?.dispose());
    this.file = file;
    this.markers = reflectionMarkers(file.lighting, file.root);
    this.views = new Views(file);
    this.scene = new Scene().add(file.root);

    const { radiance, picture } = file.lighting.sky;
    this.scene.background = picture ?? null;
    this.scene.backgroundIntensity = radiance.g;
    return file;
  }

  show(view: View, pageIndex: number): void {
    this.view = view;
    this.views?.show(view === 'atlas' ? 'light' : view === 'reflections' ? 'scene' : view);
    this.markers?.removeFromParent();
    if (this.markers && view === 'reflections') this.scene.add(this.markers);
    const page = this.file?.lighting.pages[pageIndex];
    this.sheet.material.map = page?.texture ?? null;
    this.sheet.material.color.setScalar((page?.lux ?? 0) / Math.PI);
    this.sheet.material.needsUpdate = true;
    this.stale = true;
  }

  /** The exposure that suits what is in view. */
  meter(): number {
    this.navigation.project(this.canvas.clientWidth / this.canvas.clientHeight);
    return meterExposure(this.renderer, this.scene, this.navigation.camera);
  }

  setExposure(factor: number): void {
    this.renderer.toneMappingExposure = factor;
    this.stale = true;
  }

  /** The name and position of the surface at a point of the canvas, from -1 to 1. */
  pick(at: Vector2): { name: string; position: Vector3 } | undefined {
    const ray = new Raycaster();
    ray.setFromCamera(at, this.navigation.camera);
    const shown: Object3D[] = [];
    this.scene.traverseVisible((object) => shown.push(object));
    const [hit] = ray.intersectObjects(shown, false);
    const name: unknown = hit?.object.userData.name ?? hit?.object.parent?.userData.name;
    return hit && { name: typeof name === 'string' ? name : 'Unnamed', position: hit.point };
  }

  draw(): void {
    this.stale = false;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const aspect = width / height;
    this.renderer.setDrawingBufferSize(width, height, window.devicePixelRatio);
    if (this.view === 'atlas') {
      const [x, y] = [Math.max(aspect, 1), Math.max(1 / aspect, 1)];
      this.renderer.setClearColor(0x16161a);
      this.renderer.render(this.sheet, new OrthographicCamera(-x, x, y, -y, -1, 1));
      return;
    }
    // A clear colour is not tone-mapped, so a uniform sky is exposed here.
    const sky = this.file?.lighting.sky.radiance.clone().multiplyScalar(this.renderer.toneMappingExposure);
    this.renderer.setClearColor(sky ?? new Color(0x16161a));
    this.navigation.project(aspect);
    this.renderer.render(this.scene, this.navigation.camera);
  }
}
