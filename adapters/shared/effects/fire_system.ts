// A level's fires from frame to frame: their flames, their gains on the baked light, and the lights that they hold.
import type { Triple } from '../format.js';
import { type FireEvent, type FireKind, FireState, type Wind, WOOD } from './fire.js';
import { LightPool, type Lit } from './light_pool.js';
import type { FireSite } from './tags.js';

export interface Fire {
  /** Its node's. */
  readonly name: string;
  readonly kind: FireKind;
  /** Lights it, in 0.6 s. */
  kindle(): void;
  /** Puts it out, in 1.2 s. */
  snuff(): void;
}

/** Fire and glitter move by themselves, as long as frames are drawn. */
export interface Effects {
  readonly fires: readonly Fire[];
  wind: Wind;
  /** Set it to pause them, or to run them on a clock of your own. Undefined follows the page's clock. */
  seconds?: number;
  /** Hears when a fire begins to catch, has caught, begins to die and is out. */
  onFire?: (fire: Fire, event: FireEvent) => void;
}

/** Where the node of a fire stands in the baked scene, or undefined if it is hidden. */
export type FootOf = (node: number) => Triple | undefined;

export interface FireLight {
  position: Triple;
  /** A colour whose luminance is in candela. */
  intensity: Triple;
  radiusMetres: number;
}

/** The 16 nearest baked fires give highlights, and 4 more may be handing over. */
export const BAKED_FIRE_LIGHTS = 20;

const MAX_STEP_SECONDS = 0.5;

interface Pool {
  pool: LightPool;
  members: FireState[];
  lit: Lit[];
}

export class FireSystem implements Effects {
  readonly fires: readonly Fire[];
  wind: Wind = { metresPerSecond: [0, 0, 0], gust: 0 };
  seconds?: number;
  onFire?: Effects['onFire'];
  readonly states: FireState[];
  readonly gainCount: number;
  /** How many of the engine's lights `liveLights` may ask for. */
  readonly mostLiveLights: number;
  private readonly baked: Pool;
  private readonly live: Pool;
  private readonly maxHeight: number;
  private readonly unheard: [Fire, FireEvent][] = [];
  private last?: number;

  constructor(
    private readonly sites: FireSite[],
    liveLights: number,
  ) {
    this.states = sites.map(({ kind, node }) => new FireState(kind, node));
    this.fires = sites.map(({ name, kind }, i) => ({
      name,
      kind,
      kindle: () => this.change(i, 'kindle'),
      snuff: () => this.change(i, 'snuff'),
    }));
    const poolOf = (isBaked: boolean, lights: number): Pool => ({
      pool: new LightPool(lights, lights / 4),
      members: this.states.filter((_, i) => (sites[i]!.number !== undefined) === isBaked),
      lit: [],
    });
    [this.baked, this.live] = [poolOf(true, 0.8 * BAKED_FIRE_LIGHTS), poolOf(false, liveLights)];
    this.mostLiveLights = Math.min(this.live.members.length, 1.25 * liveLights);
    this.gainCount = sites.reduce((count, { number = -1 }) => Math.max(count, number + 1), 0);
    this.maxHeight = this.states.reduce((most, { preset }) => Math.max(most, preset.heightMetres), 0);
  }

  get now(): number {
    return Number.isFinite(this.seconds) ? this.seconds! : performance.now() / 1000;
  }

  advance(seconds: number, eye: Triple, footOf: FootOf): void {
    const elapsed = seconds - (this.last ?? NaN);
    const step = elapsed > 0 && elapsed <= MAX_STEP_SECONDS ? elapsed : undefined;
    for (const [i, state] of this.states.entries()) {
      const foot = footOf(state.id);
      const speedAlong = (c: number): number =>
        foot && step && state.isShown ? (foot[c]! - state.foot[c]!) / step : 0;
      Object.assign(state, { metresPerSecond: [0, 1, 2].map(speedAlong), foot: foot ?? state.foot, isShown: !!foot });
      if (!this.onFire) continue;
      for (const event of state.eventsBetween(this.last ?? -Infinity, seconds))
        this.unheard.push([this.fires[i]!, event]);
    }
    this.last = seconds;
    for (const each of [this.baked, this.live]) {
      const scores = each.members.map((state) => {
        const metres = Math.hypot(...state.centre.map((value, c) => value - eye[c]!));
        return (state.preset.candela * state.caught(seconds)) / Math.max(metres * metres, 1e-6);
      });
      each.lit = each.pool.update(scores, step).sort((a, b) => scores[b.contender]! - scores[a.contender]!);
    }
    for (const [fire, event] of this.unheard.splice(0)) this.onFire?.(fire, event);
  }

  /** Those of the fires that are not baked, the most important first. `weight` is that of their light group. */
  liveLights(weight: Triple): FireLight[] {
    return this.lightsOf(this.live, weight);
  }

  /** Fills the records, and returns `fireCounts`: see shaders/records.glsl. */
  pack(records: Record<'gains' | 'lights' | 'flames', Float32Array>, weight: Triple): number[] {
    const seconds = this.last ?? 0;
    let missing = 0;
    for (const [i, state] of this.states.entries()) {
      records.flames.set(state.flameRecord(this.wind, seconds, this.maxHeight, weight), 16 * i);
      const { number } = this.sites[i]!;
      if (number === undefined) continue;
      records.gains[4 * number] = this.last === undefined ? 1 : state.brightnessOverMean(seconds);
      missing += 1 - state.caught(seconds);
    }
    const lights = this.lightsOf(this.baked, weight);
    records.lights.set(lights.flatMap((light) => [...light.position, light.radiusMetres, ...light.intensity, 0]));
    return [this.gainCount, lights.length, 1 - missing / Math.max(this.gainCount, 1), this.maxHeight];
  }

  // On a clock that is stepped by hand, a change starts at the time of the last frame, where `advance` would miss it.
  private change(index: number, action: 'kindle' | 'snuff'): void {
    const [state, seconds] = [this.states[index]!, this.now];
    const startingNow = (): FireEvent[] => state.eventsBetween(seconds - 1e-9, seconds);
    const before = startingNow();
    state[action](seconds);
    if (seconds > (this.last ?? -Infinity) || !this.onFire) return;
    for (const event of startingNow()) if (!before.includes(event)) this.unheard.push([this.fires[index]!, event]);
  }

  private lightsOf({ members, lit }: Pool, groupWeight: Triple): FireLight[] {
    return lit.map(({ contender, weight }) => {
      const state = members[contender]!;
      const candela = weight * state.preset.candela * state.brightnessOverMean(this.last ?? 0);
      const intensity = WOOD.map((value, c) => value * groupWeight[c]! * candela) as Triple;
      return { position: state.centre, intensity, radiusMetres: state.radiusMetres };
    });
  }
}
