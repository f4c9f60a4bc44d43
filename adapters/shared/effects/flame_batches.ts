// In these engines, glass shows only what was drawn before it. So flames are drawn in two batches: those that are seen
// through glass before all that is see-through, and the others after it.
import type { FireState } from './fire.js';
import { countQuads } from './flame_mesh.js';

/** The first answers are slow in any case, since their code has yet to be compiled. */
const ALWAYS_ASKED = 4;
const FIRST_MILLISECONDS = 20;
const MILLISECONDS_A_FRAME = 0.5;

export class FlameBatches {
  /** Where the second batch starts in `indices`. */
  split = 0;
  private readonly flames: { fire: FireState; indices: Uint32Array; isBehindGlass: boolean }[];
  private asked = 0;
  /** It falls below 0 after a slow answer, so that some frames ask nothing. */
  private millisecondsLeft = FIRST_MILLISECONDS;

  /** `indices` are those of `flameMesh`, and are reordered in place. */
  constructor(
    fires: FireState[],
    readonly indices: Uint32Array,
  ) {
    let end = 0;
    this.flames = fires.map((fire) => ({
      fire,
      indices: indices.slice(end, (end += 6 * countQuads(fire))),
      isBehindGlass: false,
    }));
  }

  /** Asks about as many flames as there is time for, in turn, and returns whether any has changed its batch. */
  update(isBehindGlass: (fire: FireState) => boolean): boolean {
    const deadline = performance.now() + this.millisecondsLeft;
    let hasChanged = false;
    const hasTime = (): boolean => this.asked < ALWAYS_ASKED || performance.now() < deadline;
    for (let done = 0; done < this.flames.length && hasTime(); done++) {
      const flame = this.flames[this.asked++ % this.flames.length]!;
      const before = flame.isBehindGlass;
      flame.isBehindGlass = isBehindGlass(flame.fire);
      hasChanged ||= flame.isBehindGlass !== before;
    }
    this.millisecondsLeft = Math.min(deadline - performance.now() + MILLISECONDS_A_FRAME, FIRST_MILLISECONDS);
    if (hasChanged) this.reorder();
    return hasChanged;
  }

  private reorder(): void {
    let end = 0;
    for (const behind of [true, false]) {
      this.split = end;
      for (const { indices } of this.flames.filter(({ isBehindGlass }) => isBehindGlass === behind)) {
        this.indices.set(indices, end);
        end += indices.length;
      }
    }
  }
}
