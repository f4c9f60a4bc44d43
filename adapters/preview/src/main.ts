// The page. It draws only when something has changed.
import { Vector3 } from 'three';
import type { BakedFile } from './baked_file.js';
import { Navigation } from './navigation.js';
import { describe, element, Panel } from './panel.js';
import { chooseFromQuery, download, findSource, numbersInQuery, query } from './query.js';
import { Slot } from './stages/slot.js';
import { type View, Viewer } from './viewer.js';
import { watch } from './watch.js';

const MOST_PIXELS_IN_A_CLICK = 4;

class Page {
  private readonly canvas = element<HTMLCanvasElement>('canvas');
  private readonly viewer = new Viewer(this.canvas);
  private readonly navigation = new Navigation(this.canvas, () => (this.isStale = true));
  private readonly engine = new Slot(element('engine-stage'));
  private readonly unbaked = new Slot(element('unbaked-stage'));
  private readonly leftUrl = new AbortController();
  private readonly seconds = numbersInQuery('time', 1)?.[0];
  private file?: BakedFile;
  private baseExposure = 1;
  private isStale = true;
  private lastMilliseconds = 0;

  constructor(private readonly panel: Panel) {
    document.body.classList.toggle('bare', query.get('panel') === '0');
    for (const select of [panel.view, panel.engine]) chooseFromQuery(select);
    this.listen();
    requestAnimationFrame((now) => this.advance(now));
  }

  async followSource(): Promise<void> {
    const source = await findSource();
    if (!source) return;
    const load = (): Promise<void> => this.open(source.name, () => download(source.file), this.file !== undefined);
    await (source.watch ? watch(source.file, this.leftUrl.signal, load) : load());
  }

  /** With `again`, the camera and the controls stay as they are. */
  private async open(name: string, read: () => Promise<ArrayBuffer>, again = false): Promise<void> {
    const { panel, viewer, navigation } = this;
    panel.setState('loading', `Loading ${name}…`);
    try {
      const [eye, target] = ['eye', 'target']
        .map((key) => numbersInQuery(key, 3))
        .map((xyz) => xyz && new Vector3(...xyz));
      navigation.camera.fov = numbersInQuery('fov', 1)?.[0] ?? 60;
      const file = (this.file = await viewer.open(await read()));
      panel.showFile(name, file, again);
      if (!again) {
        navigation.frame(file.root, eye, target);
        this.applyPanel();
        this.draw();
        this.baseExposure = numbersInQuery('exposure', 1)?.[0] ?? viewer.meter(navigation.camera);
      }
      await this.setUpStages();
    } catch (problem) {
      panel.setState('failed', `Cannot show ${name}. ${describe(problem)}`);
    }
  }

  private applyPanel(): void {
    const { view, page, unbaked } = this.panel;
    this.viewer.show(view.value as View, page.selectedIndex);
    page.disabled = view.value !== 'atlas';
    element('engine-stage').hidden = view.value !== 'scene';
    element('unbaked-stage').hidden = view.value === 'atlas' || unbaked.valueAsNumber === 0;
    element('unbaked-stage').style.clipPath = `inset(0 0 0 ${100 - unbaked.valueAsNumber}%)`;
    this.isStale = true;
  }

  private async setUpStages(): Promise<void> {
    const { panel, file } = this;
    await this.engine.show(panel.engine.value, file);
    await this.unbaked.show(panel.unbaked.valueAsNumber > 0 ? 'unbaked' : undefined, file);
    this.applyPanel();
    while (!this.draw()) await new Promise(requestAnimationFrame);
    panel.setState('ready');
  }

  private async changeStages(name: string): Promise<void> {
    if (!this.file) return;
    this.panel.setState('loading', `Loading ${name}…`);
    await this.setUpStages().catch((problem) =>
      this.panel.setState('failed', `Cannot show ${name}. ${describe(problem)}`),
    );
  }

  private draw(): boolean {
    const { panel, navigation, seconds } = this;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    navigation.project(width / height);
    const exposure = this.baseExposure * 2 ** panel.stops.valueAsNumber;
    const frame = { camera: navigation.camera, exposure, weights: panel.weights, seconds, width, height };
    this.viewer.draw(frame, this.engine.isShown);
    const isWhole = [this.engine, this.unbaked].map((slot) => slot.draw(frame)).every(Boolean);
    this.isStale = !isWhole;
    return isWhole;
  }

  private advance(now: number): void {
    requestAnimationFrame((next) => this.advance(next));
    this.navigation.advance(Math.min((now - this.lastMilliseconds) / 1000, 0.1));
    this.lastMilliseconds = now;
    const isMoving = this.file?.isAnimated && this.seconds === undefined && document.body.dataset.state !== 'loading';
    if (this.isStale || isMoving) this.draw();
  }

  private openLocal(file?: File): void {
    if (!file) return;
    this.leftUrl.abort();
    void this.open(file.name, () => file.arrayBuffer());
  }

  private listen(): void {
    const { panel, canvas, navigation } = this;
    element('panel').addEventListener('input', () => this.applyPanel());
    panel.engine.addEventListener('input', () => void this.changeStages(panel.engine.selectedOptions[0]!.text));
    panel.unbaked.addEventListener('input', () => {
      if (!this.unbaked.isShown) void this.changeStages('the unbaked scene');
    });
    panel.move.addEventListener('input', () => {
      navigation.setWalking(panel.move.value === 'walk');
      canvas.focus();
    });
    panel.chooser.addEventListener('change', () => this.openLocal(panel.chooser.files?.[0]));
    window.addEventListener('resize', () => (this.isStale = true));
    canvas.addEventListener('webglcontextrestored', () => (this.isStale = true));
    window.addEventListener('dragover', (event) => event.preventDefault());
    window.addEventListener('drop', (event) => {
      event.preventDefault();
      this.openLocal(event.dataTransfer?.files[0]);
    });
    let pressed: MouseEvent | undefined;
    canvas.addEventListener('pointerdown', (event) => (pressed = event));
    canvas.addEventListener('click', ({ offsetX: x, offsetY: y }) => {
      if (pressed && Math.hypot(x - pressed.offsetX, y - pressed.offsetY) > MOST_PIXELS_IN_A_CLICK) return;
      panel.showPicked(this.viewer.pick(navigation.camera, x, y));
    });
  }
}

const panel = new Panel();
try {
  void new Page(panel).followSource();
} catch (problem) {
  panel.setState('failed', `The preview cannot start. ${describe(problem)}`);
}
