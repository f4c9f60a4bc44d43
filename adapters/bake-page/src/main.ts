// The page. Whatever comes from a file is only ever set as text.
import { bake, type Baked } from 'kiln-bake';
import { sceneAmong } from '../../bake/src/job.js';
import { describe, element } from '../../preview/src/panel.js';
import { byName, droppedFiles, type Files } from './dropped.js';
import { Picture } from './picture.js';
import { readSettings, showApplicable } from './settings.js';

type State = 'ready' | 'baking' | 'done' | 'failed';

const ONE_THREAD = crossOriginIsolated ? '' : ' This site is not cross-origin isolated, so it bakes on one thread.';

function setState(state: State, status: string): void {
  document.body.dataset.state = state;
  element('status').textContent = status;
  element<HTMLFieldSetElement>('settings').disabled = state === 'baking';
}

function addWarning(text: string): void {
  element('warnings').append(Object.assign(document.createElement('li'), { textContent: text }));
}

class Page {
  private readonly picture = new Picture(element('canvas'), element('exposure'));
  private readonly download = element<HTMLAnchorElement>('download');
  private files: Files = {};
  private name = '';
  private baking?: AbortController;

  listen(): void {
    const chooser = element<HTMLInputElement>('files');
    chooser.addEventListener('change', () => {
      this.open(byName(chooser.files!));
      chooser.value = '';
    });
    window.addEventListener('dragover', (event) => event.preventDefault());
    window.addEventListener('drop', (event) => {
      event.preventDefault();
      droppedFiles(event.dataTransfer!).then(
        (files) => this.open(files),
        (problem) => addWarning(`What was dropped cannot be read: ${describe(problem)}`),
      );
    });
    window.addEventListener('beforeunload', (event) => this.baking && event.preventDefault());
    element('controls').addEventListener('input', showApplicable);
    element('controls').addEventListener('submit', (event) => {
      event.preventDefault();
      void this.bake();
    });
    element('cancel').addEventListener('click', () => this.baking?.abort());
    showApplicable();
  }

  private open(files: Files): void {
    if (this.baking) return addWarning('Cancel this bake before you open another scene.');
    try {
      this.name = files[sceneAmong(Object.keys(files))]!.name;
    } catch (problem) {
      return setState('failed', `Cannot open that: ${describe(problem)}`);
    }
    this.files = files;
    this.picture.forgetCamera();
    element('scene').textContent = this.name;
    Object.assign(element('hint'), { hidden: false, textContent: `${this.name} shows here as it bakes.` });
    element('canvas').style.visibility = 'hidden';
    element<HTMLButtonElement>('bake').disabled = false;
    setState('ready', `Set the light, and press Bake.${ONE_THREAD}`);
  }

  private async bake(): Promise<void> {
    const progress = element<HTMLProgressElement>('progress');
    const { signal } = (this.baking = new AbortController());
    const options = readSettings();
    progress.removeAttribute('value');
    element('warnings').replaceChildren();
    setState('baking', 'Reading the scene');
    try {
      const baked = await bake(this.files, {
        ...options,
        signal,
        onDraft: (glb) => void this.show(glb),
        onMessage: (message) => message.startsWith('warning: ') && addWarning(message),
        onProgress({ stage, fraction }) {
          progress.value = fraction;
          element('status').textContent = `${Math.floor(100 * fraction)}%: ${stage}`;
        },
      });
      await this.offer(baked);
    } catch (problem) {
      if (signal.aborted) setState('ready', 'Cancelled.');
      else setState('failed', `Cannot bake: ${describe(problem)}`);
    } finally {
      this.baking = undefined;
    }
  }

  private async offer({ glb, report }: Baked): Promise<void> {
    URL.revokeObjectURL(this.download.href);
    Object.assign(this.download, {
      href: URL.createObjectURL(new Blob([glb], { type: 'model/gltf-binary' })),
      download: this.name.replace(/\.\w+$/, '.baked.glb'),
      hidden: false,
    });
    await this.show(glb);
    setState('done', `Baked in ${report.seconds.total.toFixed(1)} s: ${(glb.length / 1e6).toFixed(2)} MB.`);
  }

  // A bake that cannot be shown can still be downloaded.
  private async show(glb: Uint8Array<ArrayBuffer>): Promise<void> {
    try {
      await this.picture.show(glb);
      element('hint').hidden = true;
      element('canvas').style.visibility = '';
    } catch (problem) {
      element('hint').textContent = `It cannot be shown. ${describe(problem)}`;
    }
  }
}

try {
  new Page().listen();
} catch (problem) {
  setState('failed', `The page cannot start. ${describe(problem)}`);
}
