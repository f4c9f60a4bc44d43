import type { Triple } from './format.js';

/** A number, three numbers, or an engine's colour. */
export type Weight = number | Readonly<Triple> | { r: number; g: number; b: number };

export interface LightGroup {
  /** Multiplies the group's baked light, its lights and its emission. It begins at 1. */
  set(weight: Weight): void;
}

export const FIRE_GROUP = 'fire';

/** The weights of one level's light groups. Those of a clone follow its `original` until they are set. */
export class Groups {
  private readonly own = new Map<string, Triple>();
  private changes = 0;

  /** `names` are in the file's order, and `onSet` hears of each weight that is set here. */
  constructor(
    readonly names: string[],
    private readonly onSet: () => void,
    private readonly original?: Groups,
  ) {}

  /** It rises whenever a weight changes. */
  get version(): number {
    return this.changes + (this.original?.version ?? 0);
  }

  /** 1 for any name but a group's. */
  weightOf(name: unknown): Triple {
    return this.own.get(name as string) ?? this.original?.weightOf(name) ?? [1, 1, 1];
  }

  /** `whole` is a colour at a weight of 1. */
  weighted(whole: Triple, name: string): Triple {
    return this.weightOf(name).map((weight, c) => weight * whole[c]!) as Triple;
  }

  byName(): Map<string, LightGroup> {
    return new Map(this.names.filter(Boolean).map((name) => [name, { set: (weight) => this.set(name, weight) }]));
  }

  private set(name: string, weight: Weight): void {
    const triple: Triple =
      typeof weight === 'number'
        ? [weight, weight, weight]
        : 'r' in weight
          ? [weight.r, weight.g, weight.b]
          : [...weight];
    if (triple.length !== 3 || !triple.every(Number.isFinite))
      throw new RangeError(`Kiln: the weight of light group '${name}' must be a finite number or a colour`);
    this.own.set(name, triple);
    this.changes++;
    this.onSet();
  }
}
