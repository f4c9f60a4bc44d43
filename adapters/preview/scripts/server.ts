import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export interface Served {
  /** The page's address, with these parameters in its query. */
  url(parameters?: Record<string, string>): string;
  close(): Promise<void>;
}

/** The folder that has Kiln's programs. */
export const programs = process.env.KILN_BUILD ?? fileURLToPath(new URL('../../../build/release', import.meta.url));

/** Runs `kiln preview`, by default on any free port. Throws its message if it stops. */
export async function servePreview(file: string, port = '0'): Promise<Served> {
  const server = spawn(join(programs, 'kiln'), ['preview', resolve(file), '--port', port]);
  let said = '';
  server.stderr.on('data', (text) => (said += String(text)));
  const closed = once(server, 'close');
  const [printed] = (await Promise.race([once(server.stdout, 'data'), closed])) as unknown[];
  if (!(printed instanceof Buffer)) throw new Error(said.trim());
  return {
    url: (parameters) => `${printed.toString().trim()}?${new URLSearchParams(parameters).toString()}`,
    async close() {
      server.kill();
      await closed;
    },
  };
}
