// Times a baked level in Chromium: its frames against those of the same level unlit, and its loading.
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { launchChromium } from '../preview/scripts/chromium.js';
import { run } from '../preview/scripts/run.js';
import type { Times } from './page.js';

const USAGE = 'usage: ./dev bench-web FILE.glb --eye=X,Y,Z --target=X,Y,Z [--matte] [--engine NAME]...';
const ORIGIN = 'http://localhost';
const ENGINES = ['WebGLRenderer', 'WebGPURenderer', 'Babylon.js'];

const at = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

run('bench-web', async () => {
  const text = { type: 'string' } as const;
  const { values, positionals } = parseArgs({
    options: { eye: text, target: text, matte: { type: 'boolean' }, engine: { ...text, multiple: true } },
    allowPositionals: true,
  });
  const [eye, target] = [values.eye, values.target].map((triple) => triple?.split(',').map(Number));
  const [file, engines] = [positionals[0], values.engine ?? ENGINES];
  if (!file || eye?.length !== 3 || target?.length !== 3) throw new Error(USAGE);
  if (engines.some((name) => !ENGINES.includes(name))) throw new Error(`the engines are ${ENGINES.join(', ')}`);
  const define = { 'import.meta.url': JSON.stringify(`${ORIGIN}/three/examples/jsm/loaders/`) };
  const { outputFiles } = await build({
    entryPoints: [at('page.ts')],
    bundle: true,
    write: false,
    format: 'iife',
    define,
  });

  console.log(
    '| Engine | Baked frame, ms | Over unlit | Over flat | Load, ms | Longest stall, ms | Without Kiln, ms |',
  );
  console.log('|---|---|---|---|---|---|---|');
  for (const engine of engines) {
    const browser = await launchChromium();
    try {
      const page = await browser.newPage();
      await page.route('**/*', (route) => {
        const { origin, pathname } = new URL(route.request().url());
        if (origin !== ORIGIN) return route.abort();
        if (pathname === '/')
          return route.fulfill({ contentType: 'text/html', body: '<link rel="icon" href="data:,">' });
        return route.fulfill({ path: pathname === '/scene.glb' ? file : at(`../node_modules${pathname}`) });
      });
      await page.goto(ORIGIN);
      await page.addScriptTag({ content: outputFiles[0]!.text });
      const call = `measure(...${JSON.stringify([engine, { eye, target, matte: values.matte ?? false }])})`;
      const { baked, unlit, flat } = await page.evaluate<Record<'baked' | 'unlit' | 'flat', Times>>(call);
      const ratios = [unlit, flat].map(({ frame }) => (baked.frame / frame).toFixed(2));
      const cells = [baked.frame.toFixed(0), ...ratios, ...[baked.load, baked.stall, unlit.stall].map(Math.round)];
      console.log(`| ${[engine, ...cells].join(' | ')} |`);
    } finally {
      await browser.close();
    }
  }
});
