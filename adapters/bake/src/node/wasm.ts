// Runs the WebAssembly program as this process, on the machine's own files.
import { fsyncSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { isatty } from 'node:tty';
import { fileURLToPath } from 'node:url';
import { MOST_THREADS, type Program, type StartProgram } from '../module.js';
import { PreviewServer } from './preview_server.js';
import { toPosix, translatePaths, wordToPosix } from './windows_paths.js';

const folder = new URL('../../wasm/', import.meta.url);
const pathOf = (name: string): string => fileURLToPath(new URL(name, folder));
const onWindows = process.platform === 'win32';

// The program writes straight to the descriptors, which Node.js makes non-blocking if they are pipes.
function blockOnFullPipes(): void {
  for (const stream of [process.stdout, process.stderr])
    (stream as { _handle?: { setBlocking?(on: boolean): void } })._handle?.setBlocking?.(true);
}

export async function runWasm(words: string[]): Promise<void> {
  blockOnFullPipes();
  const server = new PreviewServer();
  const { default: start } = (await import(new URL('node/kiln.js', folder).href)) as { default: StartProgram };
  const program: Program = await start({
    host: {
      threads: Math.min(availableParallelism(), MOST_THREADS),
      sync: fsyncSync,
      typedPath: onWindows ? toPosix : undefined,
      listen: (...request) => server.listen(program, ...request),
      respond: (...answer) => server.respond(...answer),
    },
    thisProgram: onWindows ? toPosix(pathOf('kiln')) : pathOf('kiln'),
    locateFile: (name) => pathOf(`web/${name}`),
    // Every stream passes for a terminal there. On Windows, only Node.js's own streams turn on escape codes.
    preRun: [({ ENV }) => (ENV.TERM = isatty(2) && !onWindows ? (process.env.TERM ?? '') : 'dumb')],
  });
  if (onWindows) translatePaths(program.FS);
  const status = program.callMain(onWindows ? words.map(wordToPosix) : words);
  if (status !== 0 || !server.isWanted) process.exit(status);
}
