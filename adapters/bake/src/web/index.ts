import { type Baked, planJob, type Scene } from '../job.js';
import { MOST_THREADS } from '../module.js';
import type { BakeOptions } from '../options.js';
import { KilnError, type Report, Transcript } from '../transcript.js';
import type { Reply, Request } from './messages.js';

export type { Baked, Scene } from '../job.js';
export type { BakeOptions, Contents, Listeners, PlainSky, Progress, Settings, Sun, Triple } from '../options.js';
export { KilnError, type Outcome, type Report } from '../transcript.js';

const GIB = 2 ** 30;

// Half of the device's memory. Only Chromium tells that, and a phone's other browsers kill a tab early.
function affordableBytes(): number {
  const { deviceMemory = navigator.maxTouchPoints > 1 ? 2 : 8 } = navigator as { deviceMemory?: number };
  return (deviceMemory / 2) * GIB;
}

/** Bakes in a worker: on every core if the page is cross-origin isolated, and else on one. Rejects with a KilnError. */
export async function bake(scene: Scene, options: BakeOptions = {}): Promise<Baked> {
  const { signal, onProgress, onDraft } = options;
  signal?.throwIfAborted();
  const memoryBytes = Math.min(options.memory ?? affordableBytes(), 4 * GIB);
  const threads = crossOriginIsolated ? Math.min(options.threads || navigator.hardwareConcurrency, MOST_THREADS) : 1;
  const request: Request = { ...planJob(scene, { ...options, memory: memoryBytes }), threads, memoryBytes };
  const transcript = new Transcript(options);
  const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  const finished = new AbortController();
  try {
    const { ending, glb, report } = await new Promise<Extract<Reply, { ending: unknown }>>((resolve, reject) => {
      signal?.addEventListener('abort', () => reject(signal.reason as Error), { signal: finished.signal });
      worker.onerror = ({ message }) => reject(new KilnError(`Kiln's worker stopped: ${message ?? 'it did not load'}`));
      worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        if ('progress' in data) onProgress?.(data.progress);
        else if ('message' in data) transcript.addMessage(data.message);
        else if ('draft' in data) onDraft?.(data.draft);
        else resolve(data);
      };
      worker.postMessage(request);
    });
    transcript.check(ending);
    const parsed = JSON.parse(new TextDecoder().decode(report)) as Report;
    return { glb: glb!, report: parsed, warnings: transcript.warnings, build: 'webassembly' };
  } finally {
    finished.abort();
    worker.terminate();
  }
}
