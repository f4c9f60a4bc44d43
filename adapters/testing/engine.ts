// Runs an adapter's test page in Chromium. See measure.ts for the page's side.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { launchChromium } from '../preview/scripts/chromium.js';
import { watchForGlErrors } from './gl_errors.js';
import { renderFromAbove } from './scenes.js';

const ORIGIN = 'http://localhost';

export async function openEngine(entry) {
  const bundle = await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    format: 'iife',
    define: { 'import.meta.url': JSON.stringify(`${ORIGIN}/three/examples/jsm/loaders/`) },
    logLevel: 'error',
  });
  const browser = await launchChromium();
  const page = await browser.newPage();
  const [errors, warnings] = [[], []];
  page.on('console', (message) => message.type() === 'warning' && warnings.push(message.text()));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  const assertNoGlError = await watchForGlErrors(page);
  // The page has an origin, so that it can fetch the engines' decoders. Playwright answers for it.
  await page.route(`${ORIGIN}/**`, (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname === '/') return route.fulfill({ contentType: 'text/html', body: '<link rel="icon" href="data:,">' });
    return route.fulfill({ path: fileURLToPath(new URL(`../node_modules${pathname}`, import.meta.url)) });
  });
  await page.goto(`${ORIGIN}/`);
  await page.addScriptTag({ content: bundle.outputFiles[0].text });
  const valuesInPng = (png, points) =>
    page.evaluate(`measurePng(${JSON.stringify({ png: png.toString('base64'), points })})`);
  return {
    close: () => browser.close(),

    /** The radiance at each [x, z] of the floor. */
    async radiance(file, points, options = {}) {
      const request = JSON.stringify({ glb: readFileSync(file).toString('base64'), points, exposure: 1, ...options });
      const values = await page.evaluate(`measure(${request})`);
      await assertNoGlError();
      if (errors.length > 0) throw new Error(errors.splice(0).join('\n'));
      return values;
    },

    /** The same, in a picture of Kiln's own renderer. */
    radianceInKiln: (file, points) => valuesInPng(readFileSync(renderFromAbove(file)), points),

    valuesInPng,
    takeWarnings: () => warnings.splice(0).join('\n'),
    evaluate: (code) => page.evaluate(code),
  };
}
