#!/usr/bin/env node
// The `kiln` command.
import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { childEnvironment, findNativeProgram } from './program.js';
import { runWasm } from './wasm.js';

function runNative(path: string, words: string[]): void {
  const child = spawn(path, words, { stdio: 'inherit', env: childEnvironment() });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  child.on('exit', (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status!));
  child.on('error', ({ message }) => {
    console.error(`kiln: error: cannot run the native build: ${message}; KILN_PROGRAM=wasm runs without it`);
    process.exit(1);
  });
}

const words = process.argv.slice(2);
const native = findNativeProgram();
if (['bake', 'plan', 'devices', '--version'].includes(words[0] ?? ''))
  console.error(`kiln: using the ${native ? `native build, ${native}` : 'WebAssembly build'}`);
if (native) runNative(native, words);
else await runWasm(words);
