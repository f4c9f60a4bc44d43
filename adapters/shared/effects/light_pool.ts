// Hands a few lights to the best of many fires, as src/kiln/effects/light_pool.cpp does.
import { clamp } from './fire.js';

const CHALLENGE_RATIO = 1.15;
const HAND_OVER_SECONDS = 0.35;

interface Slot {
  current?: number;
  fadingOut?: number;
  /** Of `current`. */
  weight: number;
}

export interface Lit {
  contender: number;
  weight: number;
}

export class LightPool {
  private slots: Slot[];

  /** `spares` is how many cross-fades may run at once. */
  constructor(
    lights: number,
    private readonly spares: number,
  ) {
    this.slots = Array.from({ length: lights }, () => ({ weight: 0 }));
  }

  /**
   * A contender is an index into `scores`, and ties go to the lesser. One whose score is 0 gets no light. Without
   * `elapsedSeconds` the lights are handed out afresh and at once, as after a camera cut.
   */
  update(scores: number[], elapsedSeconds?: number): Lit[] {
    const wants = (contender?: number): boolean => contender !== undefined && scores[contender]! > 0;
    this.slots = this.slots.map(({ current, fadingOut, weight }): Slot => {
      if (elapsedSeconds === undefined) return { weight: 0 };
      const old = wants(fadingOut) ? fadingOut : undefined;
      const slot: Slot = wants(current) ? { current, fadingOut: old, weight } : { current: old, weight: 1 - weight };
      slot.weight = Math.min(slot.weight + clamp(elapsedSeconds / HAND_OVER_SECONDS, 0, 1), 1);
      return slot.weight === 1 ? { current: slot.current, weight: 1 } : slot;
    });
    const held = new Set(this.list().map(({ contender }) => contender));
    const waiting = [...scores.keys()].filter((contender) => wants(contender) && !held.has(contender));
    this.assign(
      scores,
      waiting.sort((a, b) => scores[b]! - scores[a]!),
      elapsedSeconds === undefined ? 1 : 0,
    );
    return this.list();
  }

  private assign(scores: number[], waiting: number[], firstWeight: number): void {
    const scoreOf = ({ current }: Slot): number => scores[current ?? -1] ?? 0;
    const beats = (a: Slot, b: Slot): boolean =>
      a.current !== undefined && (scoreOf(a) === scoreOf(b) ? a.current < b.current! : scoreOf(a) > scoreOf(b));
    let sparesTaken = this.slots.filter(({ fadingOut }) => fadingOut !== undefined).length;
    for (const challenger of waiting.slice(0, this.slots.length)) {
      const weakest = this.slots.reduce((least, slot) => (beats(least, slot) ? slot : least));
      if (weakest.current === undefined) {
        Object.assign(weakest, { current: challenger, weight: firstWeight });
        continue;
      }
      if (sparesTaken++ >= this.spares || weakest.weight < 1) return;
      if (scores[challenger]! < CHALLENGE_RATIO * scoreOf(weakest)) return;
      Object.assign(weakest, { current: challenger, fadingOut: weakest.current, weight: 0 });
    }
  }

  private list(): Lit[] {
    return this.slots.flatMap(({ current, fadingOut, weight }) => [
      ...(current === undefined ? [] : [{ contender: current, weight }]),
      ...(fadingOut === undefined ? [] : [{ contender: fadingOut, weight: 1 - weight }]),
    ]);
  }
}
