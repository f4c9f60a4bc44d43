import type { BakedFile } from '../baked_file.js';
import type { Frame, OpenStage, Stage } from './stage.js';

/** Each engine is downloaded only once it is chosen. */
const STAGES: Record<string, () => Promise<OpenStage>> = {
  'three-webgpu': async () => (await import('./three_webgpu.js')).openThreeWebGpu,
  babylon: async () => (await import('./babylon.js')).openBabylon(false),
  'babylon-webgpu': async () => (await import('./babylon.js')).openBabylon(true),
  unbaked: async () => (await import('./unbaked.js')).openUnbaked,
};

/** A layer over the page's own canvas, which holds one stage or none. */
export class Slot {
  private stage?: Stage;
  private wanted?: { name?: string; file?: BakedFile };

  constructor(private readonly element: HTMLElement) {}

  get isShown(): boolean {
    return this.stage !== undefined && !this.element.hidden;
  }

  /** Any name that has no stage empties it. Throws if the stage cannot be opened. */
  async show(name: string | undefined, file: BakedFile | undefined): Promise<void> {
    if (this.wanted?.name === name && this.wanted?.file === file) return;
    const wanted = (this.wanted = { name, file });
    const canvas = document.createElement('canvas');
    let stage: Stage | undefined;
    try {
      stage = file && (await (await STAGES[name ?? '']?.())?.(canvas, file));
    } finally {
      (this.wanted === wanted ? this.stage : stage)?.dispose();
      if (this.wanted === wanted) {
        this.stage = stage;
        this.element.replaceChildren(...(stage ? [canvas] : []));
      }
    }
  }

  /** As a stage's. */
  draw(frame: Frame): boolean {
    return !this.isShown || this.stage!.draw(frame);
  }
}
