// How a fire behaves, as src/kiln/effects/fire.cpp has it. testing/effects.test.ts holds the two together.
import type { Triple } from '../format.js';

export const PRESETS = {
  candle: { bedMetres: 0.013, depth: 0.1, heightMetres: 0.04, sparksPerSecond: 0, tongues: 1, candela: 1 },
  lantern: { bedMetres: 0.04, depth: 0.05, heightMetres: 0.12, sparksPerSecond: 0, tongues: 1, candela: 8 },
  torch: { bedMetres: 0.1, depth: 0.3, heightMetres: 0.35, sparksPerSecond: 2, tongues: 1, candela: 20 },
  brazier: { bedMetres: 0.34, depth: 0.15, heightMetres: 1.1, sparksPerSecond: 3, tongues: 1, candela: 100 },
  campfire: { bedMetres: 0.8, depth: 0.2, heightMetres: 0.7, sparksPerSecond: 5, tongues: 6, candela: 250 },
  bonfire: { bedMetres: 3, depth: 0.25, heightMetres: 2, sparksPerSecond: 8, tongues: 9, candela: 2000 },
};

export type FireKind = keyof typeof PRESETS;
export type FireEvent = 'kindled' | 'caught' | 'snuffed' | 'out';

export interface Wind {
  /** In the baked scene's axes. */
  metresPerSecond: Triple;
  /** From 0 to 1: how much the speed varies. */
  gust: number;
}

/** A blackbody at 1900 K, with a luminance of 1. */
export const WOOD: Triple = [2.590413, 0.628185, 0];

const KINDLING_SECONDS = 0.6;
const SNUFFING_SECONDS = 1.2;
const COOLING_SECONDS = 20;
const MAX_LEAN = 0.93969262;
const TURN = 2 * Math.PI;

/** NaN gives `low`. */
export const clamp = (value: number, low: number, high: number): number => (value > low ? Math.min(value, high) : low);

export function smoothstep(fraction: number): number {
  const t = clamp(fraction, 0, 1);
  return t * t * (3 - 2 * t);
}

function kindlingCurve(seconds: number): number {
  const s = smoothstep(seconds / KINDLING_SECONDS);
  return s < 1 ? s + 0.35 * Math.sin(Math.PI * s) : 1;
}

const wave = (turns: number, radians: number): number => Math.sin(TURN * (turns % 1) + radians);

export class FireState {
  readonly preset: (typeof PRESETS)[FireKind];
  readonly phaseRadians: number;
  foot: Triple = [0, 0, 0];
  metresPerSecond: Triple = [0, 0, 0];
  /** A hidden fire is out. */
  isShown = true;
  private kindledSeconds = -Infinity;
  private headStartSeconds = 0;
  private snuffedSeconds = Infinity;

  constructor(
    kind: FireKind,
    readonly id: number,
  ) {
    this.preset = PRESETS[kind];
    this.phaseRadians = TURN * (((id * (1 + Math.sqrt(5))) / 2) % 1);
  }

  get isWide(): boolean {
    return this.preset.bedMetres >= 0.3;
  }

  get embers(): number {
    return Math.ceil(1.5 * this.preset.sparksPerSecond);
  }

  /** Where its light shines from. */
  get centre(): Triple {
    return [this.foot[0], this.foot[1] + this.preset.heightMetres / 2, this.foot[2]];
  }

  get radiusMetres(): number {
    return Math.min(this.preset.bedMetres / 2, this.preset.heightMetres / 3);
  }

  /** A fire that is still dying gets a head start, so that its brightness does not jump. */
  kindle(seconds: number): void {
    if (seconds >= this.kindledSeconds && seconds < this.snuffedSeconds) return;
    const now = Math.min(this.caught(seconds), 1);
    let ago = 0;
    for (let step = KINDLING_SECONDS / 2; step > KINDLING_SECONDS / 2 ** 21; step /= 2)
      if (kindlingCurve(ago + step) < now) ago += step;
    [this.kindledSeconds, this.headStartSeconds, this.snuffedSeconds] = [seconds, ago, Infinity];
  }

  snuff(seconds: number): void {
    this.snuffedSeconds = Math.min(this.snuffedSeconds, seconds);
  }

  /** 0 when it is out, and 1 when it burns. It flares a little above 1 as it catches. */
  caught(seconds: number): number {
    if (seconds < this.kindledSeconds || !this.isShown) return 0;
    const risen = kindlingCurve(Math.min(seconds, this.snuffedSeconds) - this.kindledSeconds + this.headStartSeconds);
    return risen * (1 - smoothstep((seconds - this.snuffedSeconds) / SNUFFING_SECONDS));
  }

  /** The fraction of its peak brightness that it has now. */
  flicker(seconds: number): number {
    const turns = (seconds * 1.5) / Math.sqrt(this.preset.bedMetres);
    const w = (wave(turns, this.phaseRadians) + wave(1.7 * turns, 5 * this.phaseRadians)) / 2;
    return 1 - this.preset.depth * (1 - w);
  }

  brightnessOverMean(seconds: number): number {
    return (this.caught(seconds) * this.flicker(seconds)) / (1 - this.preset.depth);
  }

  glowOfCoals(seconds: number): number {
    const left = 1 - clamp((seconds - this.snuffedSeconds) / COOLING_SECONDS, 0, 1);
    return Math.min(this.caught(Math.min(seconds, this.snuffedSeconds)), 1) * left * left;
  }

  /** What has happened after `from` and up to `to`, in order. */
  eventsBetween(from: number, to: number): FireEvent[] {
    const whole = this.kindledSeconds + KINDLING_SECONDS - this.headStartSeconds;
    const times: [FireEvent, number][] = [
      ['kindled', this.kindledSeconds],
      ['caught', whole <= this.snuffedSeconds ? whole : Infinity],
      ['snuffed', this.snuffedSeconds],
      ['out', this.snuffedSeconds + SNUFFING_SECONDS],
    ];
    return times.flatMap(([event, time]) => (time > from && time <= to ? [event] : []));
  }

  /** The sine of the flame's tilt times the direction, in x and z, of the wind that it feels. */
  lean(wind: Wind, seconds: number): [number, number] {
    const place = 0.4 * this.foot[0] + 0.3 * this.foot[2];
    const gust = 0.6 * wave(0.25 * seconds, -place) + 0.4 * wave(0.9 * seconds, -3 * place);
    const felt = (c: 0 | 2): number =>
      wind.metresPerSecond[c] * (1 + clamp(wind.gust, 0, 1) * gust) - this.metresPerSecond[c];
    const [speed, bed] = [Math.hypot(felt(0), felt(2)), this.preset.bedMetres];
    if (!(speed > 0 && speed < 1e30)) return [0, 0];
    const a = 0.666 * ((speed * speed) / (9.81 * bed)) ** 0.333 * ((speed * bed) / 1.5e-5) ** 0.117;
    const sine = Math.min((2 * a) / (1 + Math.sqrt(1 + 4 * a * a)), MAX_LEAN);
    return [(felt(0) / speed) * sine, (felt(2) / speed) * sine];
  }

  /** The four vectors that `placeFlame` reads, in shaders/effects.glsl. One that is out has no quads. */
  flameRecord(wind: Wind, seconds: number, maxHeight: number, weight: Triple): number[] {
    const { bedMetres, heightMetres, candela, tongues } = this.preset;
    const [took, coals] = [this.caught(seconds), this.isWide ? this.glowOfCoals(seconds) : 0];
    const nits = candela / (0.2 * heightMetres * Math.max(heightMetres, bedMetres));
    const phase = Math.round((256 * this.phaseRadians) / TURN) % 256;
    const brightness = Math.round(255 * clamp(this.flicker(seconds) * took, 0, 1));
    const isDrawn = took + coals > 0 && weight.some(Boolean);
    return [
      ...[...this.foot, Math.round((65535 * heightMetres) / maxHeight)],
      ...[...this.lean(wind, seconds), took, coals],
      ...[...WOOD.map((value, c) => value * weight[c]! * nits), bedMetres],
      ...[...(isDrawn ? [tongues, this.embers, +this.isWide] : [0, 0, 0]), 256 * phase + brightness],
    ];
  }
}
