// Which build of the program runs.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const versionIn = (manifest: string | URL): string =>
  (JSON.parse(readFileSync(manifest, 'utf8')) as { version: string }).version;

function installedManifest(): string | undefined {
  try {
    return createRequire(import.meta.url).resolve(`kiln-bake-${process.platform}-${process.arch}/package.json`);
  } catch {
    return undefined;
  }
}

/**
 * The native program that KILN_PROGRAM names, or else that of this platform's package, if it is installed at this
 * package's version. Undefined means WebAssembly, which KILN_PROGRAM=wasm also asks for.
 */
export function findNativeProgram(): string | undefined {
  const named = process.env.KILN_PROGRAM;
  if (named) return named === 'wasm' ? undefined : named;
  const manifest = installedManifest();
  if (!manifest || versionIn(manifest) !== versionIn(new URL('../../package.json', import.meta.url))) return undefined;
  return join(dirname(manifest), process.platform === 'win32' ? 'kiln.exe' : 'kiln');
}

/** For a child, which would otherwise start itself for ever if KILN_PROGRAM names this package's own command. */
export const childEnvironment = (): NodeJS.ProcessEnv => ({ ...process.env, KILN_PROGRAM: 'wasm' });
