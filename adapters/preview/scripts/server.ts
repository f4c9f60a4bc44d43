import { createReadStream, statSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Plugin, preview } from 'vite';

export interface Served {
  /** The page's address, with the file and these parameters in its query. */
  url(parameters?: Record<string, string>): string;
  close(): Promise<void>;
}

const ROUTE = 'scene.glb';

/** Serves the built page and that one file, on loopback. The file is read afresh for each request. */
export async function servePreview(file: string, port: number): Promise<Served> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new Error(`there is no file '${file}'`);
  const scene: Plugin = {
    name: 'scene',
    // Returning the function puts it after Vite's check of the Host header.
    configurePreviewServer:
      ({ middlewares }) =>
      () => {
        middlewares.use(`/${ROUTE}`, (request, response, next) => {
          const stats = statSync(file, { throwIfNoEntry: false });
          if (!stats) return next();
          response.setHeader('Cache-Control', 'no-store');
          response.setHeader('ETag', `"${stats.mtimeMs}-${stats.size}"`);
          if (request.method === 'HEAD') response.end();
          else createReadStream(file).on('error', next).pipe(response);
        });
      },
  };
  const root = fileURLToPath(new URL('..', import.meta.url));
  const server = await preview({
    root,
    configFile: false,
    appType: 'mpa',
    logLevel: 'warn',
    plugins: [scene],
    preview: { host: '127.0.0.1', port, cors: false },
  });
  const base = server.resolvedUrls?.local[0] ?? '';
  return {
    url: (parameters) =>
      `${base}?${new URLSearchParams({ file: ROUTE, name: basename(file), ...parameters }).toString()}`,
    close: () => server.close(),
  };
}
