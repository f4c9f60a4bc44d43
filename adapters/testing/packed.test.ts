// Each example as a user gets it: in an empty folder, with the adapter installed from its tarball, showing the demo.
// Their pictures are left in the folder that KILN_SCREENSHOTS names, if it is set.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { launchChromium } from '../preview/scripts/chromium.js';
import { watchForGlErrors } from './gl_errors.js';
import { bake, folder, programs } from './scenes.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const npm = (cwd, ...words) => execFileSync('npm', [...words, '--loglevel=error'], { cwd, encoding: 'utf8' });
const tarballs = Object.fromEntries(
  ['three', 'babylon'].map((adapter) => {
    const name = npm(join(root, adapter), 'pack', '--pack-destination', folder).trim().split('\n').at(-1);
    return [adapter, join(folder, name)];
  }),
);
execFileSync(join(programs, 'kiln-demo-scene'), [folder]);
const demo = bake(join(folder, 'cloister.glb'), `--size 384 --probe-spacing 2 --sky ${join(folder, 'dusk.exr')}`);

// The share of the picture that has a flame's colour, and the share that is not black.
const sharesIn = (png) => `(async () => {
  const picture = await createImageBitmap(await (await fetch('data:image/png;base64,${png.toString('base64')}')).blob());
  const context = new OffscreenCanvas(picture.width, picture.height).getContext('2d');
  context.drawImage(picture, 0, 0);
  const pixels = new Uint32Array(context.getImageData(0, 0, picture.width, picture.height).data.buffer);
  const share = (test) => pixels.filter((p) => test(p & 255, (p >> 8) & 255, (p >> 16) & 255)).length / pixels.length;
  return [share((r, g, b) => r > 200 && r > b + 60), share((r, g, b) => r + g + b > 30)];
})()`;

// A software device would fall ever further behind a page that drew freely.
const FRAMES_ON_REQUEST = `{
  const asked = [];
  window.requestAnimationFrame = (callback) => asked.push(callback);
  window.drawFrame = () => asked.splice(0).forEach((callback) => callback(performance.now()));
}`;

async function look(site, name) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 640, height: 400 } });
    const [errors, assertNoGlError] = [[], await watchForGlErrors(page)];
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('pageerror', (problem) => errors.push(problem.stack));
    await page.route('**/*', (route) => {
      const { host, pathname } = new URL(route.request().url());
      return host === 'localhost' ? route.fulfill({ path: join(site, pathname) }) : route.abort();
    });
    await page.addInitScript(FRAMES_ON_REQUEST);
    await page.goto('http://localhost/index.html');
    const waitFor = async (what, isSo) => {
      for (const deadline = Date.now() + 240_000; Date.now() < deadline && errors.length === 0;) {
        await page.evaluate('drawFrame()');
        const png = await page.screenshot({ timeout: 240_000 });
        if (isSo(...(await page.evaluate(sharesIn(png))))) return png;
      }
      assert.fail(`${name} never showed ${what}\n${errors.join('\n')}`);
    };
    const png = await waitFor('the burning cloister', (fiery, lit) => fiery > 0.03 && lit > 0.8);
    if (process.env.KILN_SCREENSHOTS) writeFileSync(join(process.env.KILN_SCREENSHOTS, `${name}.png`), png);
    await page.locator('input').fill('0', { force: true, timeout: 240_000 });
    const [burning] = await page.evaluate(sharesIn(png));
    await waitFor('its fires out', (fiery, lit) => fiery < burning / 4 && lit > 0.2);
    await assertNoGlError();
  } finally {
    await browser.close();
  }
}

for (const name of readdirSync(join(root, 'examples')).filter((entry) => !entry.includes('.'))) {
  it(`the ${name} example installs, builds and shows the demo`, async () => {
    const project = join(folder, name);
    cpSync(join(root, 'examples', name), project, { recursive: true });
    mkdirSync(join(project, 'public'), { recursive: true });
    cpSync(demo, join(project, 'public/level.glb'));
    npm(project, 'install', '--prefer-offline', '--no-audit', '--no-fund', tarballs[name] ?? tarballs.three);
    npm(project, 'run', 'build');
    await look(join(project, 'dist'), name);
  });
}

it("importing for one of three.js's renderers brings nothing of the other, and an unused import nothing at all", async () => {
  const bundled = async (contents) => {
    const stdin = { contents, resolveDir: join(folder, 'three') };
    const { outputFiles } = await build({
      stdin,
      bundle: true,
      write: false,
      format: 'esm',
      external: ['three', 'three/*'],
      logLevel: 'error',
    });
    return outputFiles[0].text;
  };
  assert.doesNotMatch(await bundled("export * from 'kiln-three'"), /from "three\/(webgpu|tsl)"/);
  assert.doesNotMatch(await bundled("export * from 'kiln-three/webgpu'"), /ShaderChunk|WebGLRenderTarget/);
  assert.doesNotMatch(await bundled("import { kilnLighting } from 'kiln-three'"), /kiln/i);
  assert.match(readFileSync(join(folder, 'three/node_modules/kiln-three/README.md'), 'utf8'), /kilnLighting/);
});
