// Runs a test page in Chromium. See pages/measure.ts for the page's side.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { launchChromium } from '../preview/scripts/chromium.js';
import { watchForGlErrors } from './gl_errors.js';
import { render } from './scenes.js';

const ORIGIN = 'http://localhost';
const MOST_MILLISECONDS = 240_000;

export function assertNear(got, want, margin = 0, name = 'radiance') {
  const wanted = Array.isArray(want) ? want : [want, want, want];
  assert.ok(
    got.every((value, c) => Math.abs(value - wanted[c]) <= 0.03 * wanted[c] + margin),
    `${name}: got ${got}, want ${wanted}`,
  );
}

/** `page` is in pages/, and `alias` puts other packages in the place of those that it imports. */
export async function openEngine({ page: name, api = 'webgl', alias }) {
  const bundle = await build({
    entryPoints: [fileURLToPath(new URL(`pages/${name}`, import.meta.url))],
    bundle: true,
    write: false,
    format: 'esm',
    jsx: 'automatic',
    plugins: alias ? [aliasing(alias)] : [],
    define: { 'import.meta.url': JSON.stringify(`${ORIGIN}/three/examples/jsm/loaders/`) },
    logLevel: 'error',
  });
  const browser = await launchChromium();
  const page = await browser.newPage();
  const [errors, warnings] = [[], []];
  page.on('console', (message) => {
    // WebGPU's errors are logged as warnings.
    const isError =
      message.type() === 'error' || /\[Invalid |While (calling|validating)|WebGPU uncaptured/.test(message.text());
    if (isError || message.type() === 'warning') (isError ? errors : warnings).push(message.text());
  });
  page.on('pageerror', (problem) => errors.push(problem.stack));
  const assertNoGlError = await watchForGlErrors(page);
  const served = new Map();
  // The page has an origin, so that it can fetch the engines' decoders. Playwright answers for it.
  await page.route('**/*', (route) => {
    const { origin, pathname } = new URL(route.request().url());
    const body = '<link rel="icon" href="data:,"><script type="module" src="page.js"></script>';
    if (origin !== ORIGIN) return route.abort();
    if (pathname === '/') return route.fulfill({ contentType: 'text/html', body });
    if (pathname === '/page.js')
      return route.fulfill({ contentType: 'text/javascript', body: bundle.outputFiles[0].text });
    return route.fulfill({
      path: served.get(pathname) ?? fileURLToPath(new URL(`../node_modules${pathname}`, import.meta.url)),
    });
  });
  await page.goto(`${ORIGIN}/?${api}`);
  await page.waitForFunction('window.measure').catch(async (problem) => {
    await browser.close();
    throw new Error(errors.join('\n'), { cause: problem });
  });
  const valuesInPng = (png, points) =>
    page.evaluate(`measurePng(${JSON.stringify({ png: png.toString('base64'), points })})`);
  const urlOf = (file) => {
    const url = `/scenes/${encodeURIComponent(file.split('/').at(-1))}`;
    served.set(url, file);
    return url;
  };
  const evaluate = async (code) => {
    // A shader that does not compile would leave the page waiting for ever.
    let watch;
    const deadline = Date.now() + MOST_MILLISECONDS;
    const failed = new Promise((resume) => {
      watch = setInterval(() => {
        if (Date.now() > deadline) errors.push('the page did not answer');
        if (errors.length > 0) resume();
      }, 500);
    });
    const result = await Promise.race([page.evaluate(code), failed]).finally(() => clearInterval(watch));
    if (errors.length > 0) throw new Error(errors.splice(0).join('\n'));
    await assertNoGlError();
    return result;
  };
  return {
    close: () => browser.close(),
    urlOf,
    evaluate,

    /** The radiance at each [x, z] of the floor. */
    radiance: (file, points, options = {}) =>
      evaluate(`measure(${JSON.stringify({ url: urlOf(file), points, exposure: 1, ...options })})`),

    /** The same, in a picture of Kiln's own renderer. */
    async radianceInKiln(file, points, options = {}) {
      const values = await valuesInPng(readFileSync(render(file, options)), points);
      return values.map((colour) => colour.map((value) => value / (options.exposure ?? 1)));
    },

    valuesInPng,
    takeWarnings: () => warnings.splice(0).join('\n'),
  };
}

// esbuild's own `alias` would not follow the other package's exports.
function aliasing(alias) {
  const resolveDir = fileURLToPath(new URL('.', import.meta.url));
  const setup = ({ onResolve, resolve }) => {
    for (const [from, to] of Object.entries(alias)) {
      onResolve({ filter: new RegExp(`^${from}(/|$)`) }, ({ path, kind }) =>
        resolve(path.replace(from, to), { kind, resolveDir }),
      );
    }
  };
  return { name: 'alias', setup };
}
