// What the program prints under --events, as calls and results.
import type { Listeners, Progress } from './options.js';

/** The main keys of --report. Kiln's docs/commands.md has them all. */
export interface Report {
  kiln: string;
  device: string;
  triangles: number;
  pages: number;
  pageSize: number;
  texelsPerMetre: number;
  texels: number;
  probes: number;
  rays: number;
  peakMemoryBytes: number;
  fileBytes: { total: number } & Record<string, number>;
  seconds: { total: number } & Record<string, number>;
}

export interface Outcome {
  report: Report;
  warnings: string[];
  build: 'native' | 'webassembly';
}

export class KilnError extends Error {
  override readonly name = 'KilnError';

  constructor(
    message: string,
    /** 'usage' if the options are wrong. */
    readonly kind: 'usage' | 'failed' = 'failed',
  ) {
    super(message);
  }
}

type Event = ({ event: 'progress' } & Progress) | { event: 'draft' };

const WRONG_USAGE = 2;

export interface EventListeners extends Pick<Listeners, 'onProgress'> {
  onDraftWritten?: () => void;
}

/** A line of standard output. */
export function routeEvent(line: string, { onProgress, onDraftWritten }: EventListeners): void {
  const parsed = JSON.parse(line) as Event;
  if (parsed.event === 'draft') onDraftWritten?.();
  else onProgress?.({ stage: parsed.stage, stageFraction: parsed.stageFraction, fraction: parsed.fraction });
}

export class Transcript {
  readonly warnings: string[] = [];
  private problem?: string;
  /** What something other than Kiln said, such as a crashing runtime. */
  private readonly strays: string[] = [];

  constructor(private readonly listeners: Listeners) {}

  /** A line of standard error. */
  addMessage(line: string): void {
    const [, message] = /^kiln: (.*)/.exec(line) ?? [];
    if (message === undefined) return void this.strays.push(line);
    const [, error, usage] = /^(?:internal )?error: (.*)|(.*) \(see kiln --help\)$/.exec(message) ?? [];
    if (error ?? usage) return void (this.problem = error ?? usage);
    if (message.startsWith('warning: ')) this.warnings.push(message.slice('warning: '.length));
    this.listeners.onMessage?.(message);
  }

  /** Throws unless the program succeeded. `ending` is its exit status, or whatever else stopped it. */
  check(ending: number | string): void {
    if (ending === 0) return;
    const message = this.problem ?? [`Kiln stopped (${ending})`, ...this.strays].join('\n');
    throw new KilnError(message, ending === WRONG_USAGE ? 'usage' : 'failed');
  }
}
