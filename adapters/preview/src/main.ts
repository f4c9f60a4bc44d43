// The page. Whatever comes from a file or the URL is only ever set as text.
import { Vector2, Vector3 } from 'three';
import { type View, Viewer } from './viewer.js';
import { watch } from './watch.js';

const element = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
const canvas = element<HTMLCanvasElement>('canvas');
const view = element<HTMLSelectElement>('view');
const page = element<HTMLSelectElement>('page');
const move = element<HTMLSelectElement>('move');
const stops = element<HTMLInputElement>('exposure');
const chooser = element<HTMLInputElement>('file');
const query = new URLSearchParams(location.search);
const leftUrl = new AbortController();
let baseExposure = 1;

function setState(state: 'loading' | 'ready' | 'failed', message: string): void {
  element('message').textContent = message;
  document.body.dataset.state = state;
}

function describe(problem: unknown): string {
  return problem instanceof Error ? problem.message : String(problem);
}

function numbersInQuery(name: string, count: number): number[] | undefined {
  const numbers = query.get(name)?.split(',').map(parseFloat);
  if (numbers && (numbers.length !== count || !numbers.every(Number.isFinite))) {
    throw new Error(`"${name}" must be ${count === 1 ? 'a number' : 'X,Y,Z'}.`);
  }
  return numbers;
}

function applyPanel(viewer: Viewer): void {
  viewer.show(view.value as View, page.selectedIndex);
  viewer.setExposure(baseExposure * 2 ** stops.valueAsNumber);
  page.disabled = view.value !== 'atlas';
}

/** With `again`, the camera and the exposure stay as they are. */
async function open(viewer: Viewer, name: string, read: () => Promise<ArrayBuffer>, again = false): Promise<void> {
  setState('loading', `Loading ${name}…`);
  try {
    const [eye, target] = ['eye', 'target']
      .map((key) => numbersInQuery(key, 3))
      .map((xyz) => xyz && new Vector3(...xyz));
    viewer.navigation.camera.fov = numbersInQuery('fov', 1)?.[0] ?? 60;
    const {
      root,
      lighting: { pages },
    } = await viewer.open(await read());
    if (!again) viewer.navigation.frame(root, eye, target);
    const side = pages[0]?.texture.width;
    element('title').textContent = document.title = name;
    element('facts').textContent = side
      ? `${pages.length} ${pages.length === 1 ? 'page' : 'pages'} of ${side} × ${side}`
      : 'Probes alone';
    const chosen = again ? page.selectedIndex : 0;
    page.replaceChildren(...pages.map((_, index) => new Option(String(index), undefined, false, index === chosen)));
    applyPanel(viewer);
    if (!again) baseExposure = numbersInQuery('exposure', 1)?.[0] ?? viewer.meter();
    applyPanel(viewer);
    viewer.draw();
    setState('ready', '');
  } catch (problem) {
    setState('failed', `Cannot show ${name}. ${describe(problem)}`);
  }
}

async function download(url: string): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.arrayBuffer();
}

function follow(viewer: Viewer, url: string): void {
  let shown = false;
  const load = async (): Promise<void> => {
    await open(viewer, query.get('name') ?? url, () => download(url), shown);
    shown ||= document.body.dataset.state === 'ready';
  };
  void (query.get('watch') === '1' ? watch(url, leftUrl.signal, load) : load());
}

function listen(viewer: Viewer): void {
  const openLocal = (file?: File): void => {
    if (!file) return;
    leftUrl.abort();
    void open(viewer, file.name, () => file.arrayBuffer());
  };
  for (const control of [view, page, stops]) control.addEventListener('input', () => applyPanel(viewer));
  move.addEventListener('input', () => {
    viewer.navigation.setWalking(move.value === 'walk');
    canvas.focus();
  });
  chooser.addEventListener('change', () => openLocal(chooser.files?.[0]));
  window.addEventListener('dragover', (event) => event.preventDefault());
  window.addEventListener('drop', (event) => {
    event.preventDefault();
    openLocal(event.dataTransfer?.files[0]);
  });
  canvas.addEventListener('dblclick', ({ offsetX, offsetY }) => {
    const hit = viewer.pick(
      new Vector2((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight),
    );
    const place = hit?.position.toArray().map((metres) => metres.toFixed(2));
    element('picked').textContent = hit ? `${hit.name}, at ${place?.join(',')}` : 'Nothing is there.';
  });
}

try {
  const viewer = new Viewer(canvas);
  listen(viewer);
  document.body.classList.toggle('bare', query.get('panel') === '0');
  view.value = query.get('view') ?? 'scene';
  if (!view.value) throw new Error('"view" must be scene, light, texels, reflections or atlas.');
  const url = query.get('file');
  if (url) follow(viewer, url);
} catch (problem) {
  setState('failed', `The preview cannot start. ${describe(problem)}`);
}
