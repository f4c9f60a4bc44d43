// In these engines, glass shows only what was drawn before it. So flames are drawn in two batches: those that are seen
// through glass before all that is see-through, and the others after it.
import type { FireState } from './fire.js';
import { countQuads } from './flame_mesh.js';

const FIRST_MILLISECONDS = 20;
const MILLISECONDS_A_FRAME = 0.5;

export class FlameBatches {
  /** Where the second batch starts in `indices`. */
  split = 0;
  private readonly flames: { fire: FireState; indices: Uint32Array; isBehindGlass: boolean }[];
  private asked = 0;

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
    const deadline = performance.now() + (this.asked === 0 ? FIRST_MILLISECONDS : MILLISECONDS_A_FRAME);
    let hasChanged = false;
    for (let done = 0; done < this.flames.length && (done < 2 || performance.now() < deadline); done++) {
      const flame = this.flames[this.asked++ % this.flames.length]!;
      const before = flame.isBehindGlass;
      flame.isBehindGlass = isBehindGlass(flame.fire);
      hasChanged ||= flame.isBehindGlass !== before;
    }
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
