import {
  DoubleSide,
  Mesh,
  MeshBasicMaterial,
  NeutralToneMapping,
  type Object3D,
  OrthographicCamera,
  PlaneGeometry,
  Raycaster,
  Scene,
  type Texture,
  type Camera,
  type PerspectiveCamera,
  Vector2,
  type Vector3,
  WebGLRenderer,
} from 'three';
import { type BakedFile, readBakedFile } from './baked_file.js';
import { meterExposure, readLuminance } from './exposure.js';
import { reflectionMarkers } from './reflection_markers.js';
import { applyFrame, fit, type Frame, showSky } from './stages/stage.js';
import { type SurfaceView, Views } from './views.js';

export type View = SurfaceView | 'atlas' | 'reflections';

export interface Picked {
  name: string;
  position: Vector3;
  /** Baked light, at the groups' present weights. */
  lux: number;
}

/** Draws one baked file with three.js's WebGLRenderer, in any of the views, and answers questions about it. */
export class Viewer {
  private readonly renderer: WebGLRenderer;
  private scene = new Scene();
  private file?: BakedFile;
  private views?: Views;
  private markers?: Object3D;
  private view: View = 'scene';
  // Upside down, since a page's top row is at v = 0.
  private readonly sheet = new Mesh(
    new PlaneGeometry(2, 2).scale(1, -1, 1),
    new MeshBasicMaterial({ side: DoubleSide }),
  );

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.renderer.toneMapping = NeutralToneMapping;
  }

  /** If this throws, the file that was open stays open. */
  async open(bytes: ArrayBuffer): Promise<BakedFile> {
    const file = await readBakedFile(bytes, this.renderer);
    this.views?.dispose();
    this.file?.lighting.dispose();
    (this.scene.background as Texture | null)?.dispose();
    this.markers?.traverse((object) => (object as Partial<Mesh>).geometry?.dispose());
    this.file = file;
    this.markers = reflectionMarkers(file.lighting, file.root);
    this.views = new Views(file);
    this.scene = new Scene().add(file.root);
    showSky(this.scene, file.lighting.sky);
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
  }

  /** The exposure that suits what is in view. */
  meter(camera: Camera): number {
    return meterExposure(this.renderer, this.scene, camera);
  }

  /** The surface at a pixel of the canvas. */
  pick(camera: PerspectiveCamera, x: number, y: number): Picked | undefined {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const ray = new Raycaster();
    ray.setFromCamera(new Vector2((2 * x) / width - 1, 1 - (2 * y) / height), camera);
    const [hit] = ray.intersectObjects<Mesh>(this.views?.meshes ?? [], false);
    if (!hit || !this.views) return undefined;
    const narrow = camera.clone();
    narrow.setViewOffset(width, height, x - 0.5, y - 0.5, 1, 1);
    const radiance = this.views.whileWhite(hit.object, () => readLuminance(this.renderer, hit.object, narrow));
    const name: unknown = hit.object.userData.name ?? hit.object.parent?.userData.name;
    return { name: typeof name === 'string' ? name : 'Unnamed', position: hit.point, lux: Math.PI * radiance };
  }

  /** With `skyAlone`, another engine draws the scene over it. */
  draw(frame: Frame, skyAlone: boolean): void {
    const { renderer, file } = this;
    const { camera, exposure, width, height } = frame;
    if (file) applyFrame(file.lighting, frame);
    renderer.toneMappingExposure = exposure;
    renderer.setClearColor(0x16161a);
    fit(renderer, frame);
    if (this.view === 'atlas') {
      const [x, y] = [Math.max(width / height, 1), Math.max(height / width, 1)];
      renderer.render(this.sheet, new OrthographicCamera(-x, x, y, -y, -1, 1));
      return;
    }
    if (file) file.root.visible = !skyAlone;
    renderer.render(this.scene, camera);
    if (file) file.root.visible = true;
  }
}
