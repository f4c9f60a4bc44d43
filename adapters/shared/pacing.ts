// Lets long work share the page's thread. All loading shares one budget, so that short jobs do not add up to a long one.

const MOST_MILLISECONDS = 20;

let since = 0;

export function isPauseDue(): boolean {
  return performance.now() - since > MOST_MILLISECONDS;
}

/** Waits for a message, since a hidden tab would hold a timer back for a second. */
export async function pause(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resume) => {
    port1.onmessage = resume;
    port2.postMessage(0);
  });
  port1.close();
  since = performance.now();
}

/** Calls `work` on ranges of at most `step`, from 0 to `count`, and pauses between them as needed. */
export async function paced(count: number, step: number, work: (from: number, to: number) => void): Promise<void> {
  for (let from = 0; from < count; from += step) {
    if (isPauseDue()) await pause();
    work(from, Math.min(from + step, count));
  }
}

export function pacedCopy(from: Uint32Array, to: Uint32Array, offset: number): Promise<void> {
  return paced(from.length, 1 << 18, (start, end) => to.set(from.subarray(start, end), offset + start));
}
