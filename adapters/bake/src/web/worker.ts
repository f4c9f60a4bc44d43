// Runs the program once, on files in memory.
import startProgram from '../../wasm/web/kiln.js';
import { bytesOf, DRAFT, OUTPUT, REPORT, WORKING_FOLDER } from '../job.js';
import type { Program, StartProgram } from '../module.js';
import { routeEvent } from '../transcript.js';
import type { Reply, Request } from './messages.js';

const PAGE_BYTES = 65536;
const FIRST_PAGES = 512;

const reply = (message: Reply, bytes?: Uint8Array<ArrayBuffer>): void =>
  postMessage(message, { transfer: bytes ? [bytes.buffer] : [] });

async function run({ files, words, threads, memoryBytes }: Request): Promise<void> {
  // Shared memory can be made without cross-origin isolation, though not sent to another thread. Its maximum turns a
  // bake that outgrows its estimate into an error, before the browser kills the tab.
  const maximum = Math.max(Math.floor(memoryBytes / PAGE_BYTES), FIRST_PAGES);
  function onDraftWritten(): void {
    const draft = program.FS.readFile(DRAFT);
    reply({ draft }, draft);
  }
  const program: Program = await (startProgram as StartProgram)({
    host: { threads },
    wasmMemory: new WebAssembly.Memory({ initial: FIRST_PAGES, maximum, shared: true }),
    preRun: [({ ENV }) => (ENV.TERM = 'dumb')],
    printErr: (message) => reply({ message }),
    print: (line) => routeEvent(line, { onProgress: (progress) => reply({ progress }), onDraftWritten }),
  });
  const { FS } = program;
  const folder = `/job/${WORKING_FOLDER}`;
  for (const [path, contents] of files) {
    FS.mkdirTree(`${folder}/${path}`.replace(/\/[^/]*$/, ''));
    FS.writeFile(`${folder}/${path}`, await bytesOf(contents), { canOwn: true });
  }
  FS.chdir(folder);
  const ending = program.callMain(words);
  if (ending !== 0) return reply({ ending });
  const glb = FS.readFile(OUTPUT);
  reply({ ending, glb, report: FS.readFile(REPORT) }, glb);
}

onmessage = ({ data }: MessageEvent<Request>) => {
  run(data).catch((problem: unknown) =>
    reply({ ending: problem instanceof RangeError ? 'this browser ran out of memory' : String(problem) }),
  );
};
