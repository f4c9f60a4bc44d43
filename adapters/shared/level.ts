// One placing of a baked file: its light groups, its fires, and the table of records that shaders read them from.
import type { BakedFile, Surface } from './baked_file.js';
import { BAKED_FIRE_LIGHTS, FireSystem, type FootOf } from './effects/fire_system.js';
import { emptyTable, type Inputs, type TextureData, vec4 } from './engine.js';
import type { StoredMirror, Triple } from './format.js';
import { FIRE_GROUP, Groups } from './groups.js';
import type { TextureName, UniformName } from './linker.js';
import { countRecords, packReflections, toleranceOf } from './reflections.js';

// All motion repeats after these, so that a float can hold the time.
export const FLAME_PERIOD_SECONDS = 1024;
export const GLITTER_PERIOD_SECONDS = 144;

const wrapped = (value: number, period: number): number => value - period * Math.floor(value / period);

export interface LevelOptions {
  /** How many of the engine's lights the fires that are not baked may hold. */
  liveFires: number;
  /** Hears of each new set of weights. */
  onWeights(): void;
  /** The groups that a clone follows. */
  original?: Groups;
}

export class Level<Texture> {
  readonly groups: Groups;
  readonly fires: FireSystem;
  /** The adapter fills in those that depend on the camera or the mesh. */
  readonly uniforms = {
    kilnRecordStarts: vec4(),
    kilnGroupCounts: vec4(),
    kilnFireCounts: vec4(),
    kilnClock: vec4(0, 0, 1),
    kilnBakeFromEngine: new Float32Array(16),
    kilnMirrorFromBake: new Float32Array(16),
    kilnMirrorPlane: vec4(),
    kilnMirrorTolerance: vec4(),
    kilnFlameEye: vec4(),
    kilnFlamePixel: vec4(),
    kilnPiece: vec4(),
    kilnLightCodes: new Float32Array(16),
  };
  private readonly textures: Inputs<Texture>['textures'];
  private readonly own: Record<'records' | 'blank', Texture>;
  private readonly table: TextureData;
  private readonly records: Record<'weights' | 'reflections' | 'gains' | 'lights' | 'flames', Float32Array>;
  private weighed = -1;

  constructor(
    readonly file: BakedFile<Texture>,
    private readonly options: LevelOptions,
  ) {
    const { groupNames, pages, reflections, fires, textures } = file;
    const liveOnly = fires.length > 0 && !groupNames.includes(FIRE_GROUP) && !file.lighting?.fires;
    this.groups = new Groups([...groupNames, ...(liveOnly ? [FIRE_GROUP] : [])], () => this.weigh(), options.original);
    this.fires = new FireSystem(fires, options.liveFires);
    const sizes = [
      groupNames.length * (1 + pages.size),
      reflections ? countRecords(reflections.stored) : 0,
      this.fires.gainCount,
      fires.length > 0 ? 2 * BAKED_FIRE_LIGHTS : 0,
      4 * fires.length,
    ];
    const starts = sizes.map((_, i) => sizes.slice(0, i).reduce((sum, size) => sum + size, 0));
    this.table = emptyTable(starts[4]! + sizes[4]!);
    const part = (i: number): Float32Array =>
      new Float32Array(this.table.texels.buffer, 16 * starts[i]!, 4 * sizes[i]!);
    this.records = { weights: part(0), reflections: part(1), gains: part(2), lights: part(3), flames: part(4) };
    this.uniforms.kilnRecordStarts.set(starts.slice(1));
    this.uniforms.kilnGroupCounts.set([groupNames.length, groupNames.indexOf(FIRE_GROUP)]);
    this.pack();
    const blank = textures.create({ format: 'rgba8', width: 1, height: 1, texels: new Uint32Array(1) });
    this.own = { records: textures.create(this.table), blank };
    this.textures = { kilnRecords: this.own.records, kilnMirror: blank };
  }

  uniform(surface: Surface<Texture> | undefined, name: UniformName): Float32Array {
    return surface?.uniforms[name] ?? surface?.glitter?.uniforms[name] ?? this.uniforms[name as 'kilnClock'];
  }

  texture(surface: Surface<Texture> | undefined, name: TextureName): Texture | undefined {
    return surface?.textures[name] ?? surface?.glitter?.textures[name] ?? this.textures[name];
  }

  /** Takes up any weights that have changed. */
  weigh(): void {
    if (this.weighed === this.groups.version) return;
    this.pack();
    this.file.textures.refresh(this.own.records, this.table);
    this.options.onWeights();
  }

  /** Once a frame. `eye` is in the baked scene's axes. */
  advance(eye: Triple, footOf: FootOf): void {
    this.weigh();
    const seconds = this.fires.now;
    this.uniforms.kilnClock.set([wrapped(seconds, FLAME_PERIOD_SECONDS), wrapped(seconds, GLITTER_PERIOD_SECONDS)]);
    if (this.file.fires.length === 0) return;
    this.fires.advance(seconds, eye, footOf);
    this.packFires();
    this.file.textures.refresh(this.own.records, this.table);
  }

  /** The factor that the engine will put on radiance. */
  setExposure(exposure: number): void {
    this.uniforms.kilnClock[2] = Math.max(exposure, 1e-20);
  }

  /** `eye` is a point, or with a w of 0 a direction. `clipFromBake` is by columns, for a picture of `rows`. */
  setFlameView(eye: ArrayLike<number>, clipFromBake: ArrayLike<number>, rows: number): void {
    const row = (r: number): number[] => [0, 4, 8, 12].map((column) => clipFromBake[column + r]!);
    const metresPerW = 2 / (rows * Math.hypot(...row(1).slice(0, 3)));
    this.uniforms.kilnFlameEye.set(eye);
    this.uniforms.kilnFlamePixel.set(row(3).map((value) => value * metresPerW));
  }

  /** Without arguments, no mirror shows the scene. The picture's v must rise with the y of `clipFromBake`. */
  setMirror(drawn?: { mirror: StoredMirror; picture: Texture; clipFromBake: ArrayLike<number> }): void {
    this.textures.kilnMirror = drawn?.picture ?? this.own.blank;
    this.uniforms.kilnMirrorPlane.fill(0);
    if (!drawn) return;
    const { normal, centre } = drawn.mirror;
    this.uniforms.kilnMirrorPlane.set([...normal, -normal.reduce((sum, value, c) => sum + value * centre[c]!, 0)]);
    this.uniforms.kilnMirrorTolerance[0] = toleranceOf(drawn.mirror);
    this.uniforms.kilnMirrorFromBake.set(drawn.clipFromBake);
  }

  /** Frees its own textures on the GPU, and not the file's. */
  dispose(): void {
    for (const texture of Object.values(this.own)) this.file.textures.free(texture);
  }

  private pack(): void {
    const { groupNames, pages, reflections } = this.file;
    const weights = groupNames.map((name) => this.groups.weightOf(name));
    const scales = [weights.map(() => 1), ...[...pages.values()].map(({ groupScales }) => groupScales)];
    this.records.weights.set(
      scales.flatMap((scale) => weights.flatMap((weight, g) => [...weight.map((value) => value * (scale[g] ?? 0)), 0])),
    );
    if (reflections) packReflections(this.records.reflections, reflections.stored, weights);
    this.packFires();
    this.weighed = this.groups.version;
  }

  private packFires(): void {
    this.uniforms.kilnFireCounts.set(this.fires.pack(this.records, this.groups.weightOf(FIRE_GROUP)));
  }
}
