import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { type Baked, bytesOf, DRAFT, OUTPUT, planJob, REPORT, type Scene, WORKING_FOLDER } from '../job.js';
import { type BakeOptions, flagsOf, type Listeners, type PlainSky, type Settings } from '../options.js';
import { type EventListeners, type Outcome, type Report, routeEvent, Transcript } from '../transcript.js';
import { childEnvironment, findNativeProgram } from './program.js';

export type { Baked, Scene } from '../job.js';
export type { BakeOptions, Contents, Listeners, PlainSky, Progress, Settings, Sun, Triple } from '../options.js';
export { KilnError, type Outcome, type Report } from '../transcript.js';

/** Strings are paths, as on the command line. */
export interface BakeFileOptions extends Settings, Listeners {
  sky?: PlainSky | (string & {});
  settings?: string;
  from?: string;
  confine?: string;
  export?: string;
}

interface Run extends Listeners, EventListeners {
  words: string[];
  report: string;
  cwd?: string;
}

// In a process of its own, which can be stopped at once, and gives all its memory back.
async function run({ words, report, cwd, ...listeners }: Run): Promise<Outcome> {
  const { signal } = listeners;
  signal?.throwIfAborted();
  const native = findNativeProgram();
  const command = native ? words : [fileURLToPath(new URL('cli.js', import.meta.url)), ...words];
  const child = spawn(native ?? process.execPath, command, { cwd, env: childEnvironment(), windowsHide: true });
  const stop = (): void => void child.kill('SIGKILL');
  const transcript = new Transcript(listeners);
  const thrown: unknown[] = [];
  const follow = (input: NodeJS.ReadableStream, onLine: (line: string) => void): void =>
    void createInterface({ input }).on('line', (line) => {
      try {
        if (!child.killed) onLine(line);
      } catch (problem) {
        thrown.push(problem);
        stop();
      }
    });
  follow(child.stdout, (line) => routeEvent(line, listeners));
  follow(child.stderr, (line) => transcript.addMessage(line));
  signal?.addEventListener('abort', stop);
  process.on('exit', stop);
  try {
    const [status, killedBy] = (await once(child, 'close')) as [number | null, string];
    signal?.throwIfAborted();
    if (thrown.length > 0) throw thrown[0];
    transcript.check(status ?? killedBy);
  } finally {
    signal?.removeEventListener('abort', stop);
    process.off('exit', stop);
  }
  const parsed = JSON.parse(await readFile(report, 'utf8')) as Report;
  return { report: parsed, warnings: transcript.warnings, build: native ? 'native' : 'webassembly' };
}

async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'kiln-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** As `kiln bake INPUT -o OUTPUT`, so a cancelled bake resumes. Rejects with a KilnError. */
export function bakeFile(input: string, output: string, options: BakeFileOptions = {}): Promise<Outcome> {
  const { signal, onProgress, onMessage, ...settings } = options;
  return inScratchFolder((folder) => {
    const report = join(folder, 'report.json');
    const words = ['bake', ...flagsOf({ ...settings, output, report, events: true }), '--', input];
    return run({ words, report, signal, onProgress, onMessage });
  });
}

/** Bakes bytes into bytes, as in a browser. Rejects with a KilnError. */
export async function bake(scene: Scene, options: BakeOptions = {}): Promise<Baked> {
  const { files, words } = planJob(scene, options);
  const { signal, onProgress, onMessage, onDraft } = options;
  return inScratchFolder(async (folder) => {
    const cwd = join(folder, WORKING_FOLDER);
    for (const [path, contents] of files) {
      await mkdir(dirname(join(cwd, path)), { recursive: true });
      await writeFile(join(cwd, path), await bytesOf(contents));
    }
    const onDraftWritten = (): void => onDraft?.(readFileSync(join(cwd, DRAFT)));
    const outcome = await run({ words, report: join(cwd, REPORT), cwd, signal, onProgress, onMessage, onDraftWritten });
    return { ...outcome, glb: new Uint8Array(await readFile(join(cwd, OUTPUT))) };
  });
}
