// Between the page and its worker.
import type { Job } from '../job.js';
import type { Progress } from '../options.js';

export interface Request extends Job {
  threads: number;
  memoryBytes: number;
}

type Bytes = Uint8Array<ArrayBuffer>;

export type Reply =
  | { progress: Progress }
  | { message: string }
  | { draft: Bytes }
  | { ending: number | string; glb?: Bytes; report?: Bytes };
