// The page that frames.ts runs.
import { type DrawFrame, ENGINES, type View, type Way } from './engines.js';

export interface Times {
  /** The median. */
  frame: number;
  load: number;
  /** The longest that the page could not answer, while it loaded. */
  stall: number;
}

const WAYS: Way[] = ['baked', 'unlit', 'flat'];
const WARM_FRAMES = 3;
const FRAMES = 9;

async function timeLoading<T>(times: Times, work: () => Promise<T>): Promise<T> {
  const start = performance.now();
  let last = start;
  const beat = (): void => {
    times.stall = Math.max(times.stall, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(beat, 1);
  const result = await work();
  beat();
  clearInterval(timer);
  times.load = last - start;
  return result;
}

/** In milliseconds. The ways take turns, so that a busy machine slows them alike. */
async function measure(engine: string, view: View): Promise<Record<string, Times>> {
  const glb = await (await fetch('/scene.glb')).arrayBuffer();
  const runs: { times: Times; draw: DrawFrame; frames: number[] }[] = [];
  for (const way of WAYS) {
    const times = { frame: 0, load: 0, stall: 0 };
    runs.push({
      times,
      frames: [],
      draw: await ENGINES[engine]!(glb.slice(0), way, view, (work) => timeLoading(times, work)),
    });
  }
  for (let frame = 0; frame < WARM_FRAMES + FRAMES; frame++) {
    for (const { draw, frames } of runs) {
      await new Promise(requestAnimationFrame);
      const start = performance.now();
      await draw();
      if (frame >= WARM_FRAMES) frames.push(performance.now() - start);
    }
  }
  for (const { times, frames } of runs) times.frame = frames.sort((a, b) => a - b)[FRAMES >> 1]!;
  return Object.fromEntries(runs.map(({ times }, i) => [WAYS[i]!, times]));
}

Object.assign(window, { measure });
