// A bake of bytes, as files in a scratch folder and the words that bake them.
import { type BakeOptions, type Contents, flagsOf } from './options.js';
import { KilnError, type Outcome } from './transcript.js';

/** One .glb or self-contained .gltf, or else a scene with the files that it names, by relative path. */
export type Scene = Contents | Readonly<Record<string, Contents>>;

export interface Baked extends Outcome {
  glb: Uint8Array<ArrayBuffer>;
}

export interface Job {
  /** By path from the working folder. The scene has that folder to itself, so it can name nothing else. */
  files: Map<string, Contents>;
  words: string[];
}

export const WORKING_FOLDER = 'scene';
export const OUTPUT = '../baked.glb';
export const REPORT = '../report.json';
export const DRAFT = '../draft.glb';
const SKY = '../sky';

const isContents = (value: unknown): value is Contents =>
  ArrayBuffer.isView(value) || value instanceof ArrayBuffer || value instanceof Blob;

export async function bytesOf(contents: Contents): Promise<Uint8Array> {
  if (contents instanceof Uint8Array) return contents;
  return new Uint8Array(contents instanceof Blob ? await contents.arrayBuffer() : contents);
}

function checkedPath(name: string): string {
  const parts = name.split(/[/\\]/).filter((part) => part !== '.');
  if (parts.some((part) => /^[. ]*$|^[A-Za-z]:|\0/.test(part)) || parts.length === 0)
    throw new KilnError(`'${name}' is not a path within the scene's folder`, 'usage');
  return parts.join('/');
}

export function sceneAmong(paths: string[]): string {
  // A zip made on a Mac has a "._" twin of each file.
  const scenes = paths.filter((path) => /\.(glb|gltf)$/i.test(path) && !/(^|\/)\._/.test(path));
  if (scenes.length === 1) return scenes[0]!;
  if (scenes.length === 0) throw new KilnError('none of the files is a .glb or a .gltf', 'usage');
  throw new KilnError(`give one scene, not ${scenes.length}: ${scenes.join(', ')}`, 'usage');
}

export function planJob(scene: Scene, options: BakeOptions): Job {
  if (typeof scene !== 'object') throw new KilnError("bake takes a scene's bytes; bakeFile takes its path", 'usage');
  const named = isContents(scene) ? { 'scene.glb': scene } : scene;
  const files = new Map(Object.entries(named).map(([name, contents]) => [checkedPath(name), contents]));
  const main = sceneAmong([...files.keys()]);
  const { sky, onDraft } = options;
  if (typeof sky === 'string' && sky !== 'daylight')
    throw new KilnError("sky: give a number, three numbers, 'daylight' or a panorama's bytes", 'usage');
  if (isContents(sky)) files.set(SKY, sky);
  const flags = flagsOf({
    ...options,
    ...{ signal: undefined, onProgress: undefined, onMessage: undefined, onDraft: undefined },
    ...{ sky: isContents(sky) ? SKY : sky, draft: onDraft && DRAFT, output: OUTPUT, report: REPORT },
    ...{ confine: '.', events: true, noResume: true },
  });
  return { files, words: ['bake', ...flags, '--', main] };
}
