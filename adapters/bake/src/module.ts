// The WebAssembly module, which is the `kiln` program. apps/kiln/wasm has the other side.

/** What the program asks of JavaScript. */
export interface Host {
  /** All but one are started before `main`. */
  threads: number;
  /** Returns once an open file is on the disk. */
  sync?(descriptor: number): void;
  /** Respells a path that the user wrote in a file, if the host does not spell paths as the program does. */
  typedPath?(text: string): string;
  listen?(address: string, port: number, mayTakeAnother: boolean): void;
  respond?(status: number, headers: Record<string, string>, body: Uint8Array): void;
}

export interface FileSystem {
  mkdirTree(path: string): void;
  chdir(path: string): void;
  writeFile(path: string, bytes: Uint8Array, options: { canOwn: boolean }): void;
  readFile(path: string): Uint8Array<ArrayBuffer>;
}

export interface Program {
  FS: FileSystem;
  ENV: Record<string, string>;
  /** Returns the exit status. */
  callMain(words: string[]): number;
  ccall(name: string, returns: null, types: string[], values: unknown[]): void;
}

export interface ProgramOptions {
  host: Host;
  thisProgram?: string;
  wasmMemory?: WebAssembly.Memory;
  locateFile?: (name: string) => string;
  preRun?: ((program: Program) => void)[];
  print?: (line: string) => void;
  printErr?: (line: string) => void;
}

export type StartProgram = (options: ProgramOptions) => Promise<Program>;

/** Each has a stack and a JavaScript engine of its own, in at most 4 GiB. */
export const MOST_THREADS = 32;
