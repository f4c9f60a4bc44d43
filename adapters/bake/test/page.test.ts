// The packed page, in Chromium. Pictures of it are left in the folder that KILN_SCREENSHOTS names, if it is set.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { after, it } from 'node:test';
import { launchChromium } from '../../preview/scripts/chromium.js';
import { folder, matte, programs, tiles } from '../../testing/scenes.js';
import { packed } from './installed.js';

execFileSync('python3', ['-m', 'zipfile', '--extract', packed('kiln-page'), join(folder, 'site')]);
const site = join(folder, 'site', readdirSync(join(folder, 'site'))[0]);
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.wasm': 'application/wasm' };
const ISOLATING = Object.fromEntries(
  [...readFileSync(join(site, '_headers'), 'utf8').matchAll(/(\S+): (.*)/g)].map((found) => found.slice(1)),
);

const browser = await launchChromium(false);
after(() => browser.close());

async function open(t, { isolated = true, viewport = { width: 1280, height: 720 }, before = '' } = {}) {
  const [requests, errors] = [[], []];
  const server = createServer(({ method, url }, response) => {
    requests.push(method);
    response.writeHead(200, { 'Content-Type': TYPES[extname(url)], ...(isolated && ISOLATING) });
    response.end(readFileSync(join(site, url)));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(120_000);
  page.on('pageerror', (problem) => errors.push(problem.stack));
  const origin = `http://127.0.0.1:${server.address().port}`;
  page.on(
    'request',
    (request) => /^(blob:|data:)/.test(request.url()) || request.url().startsWith(origin) || errors.push(request.url()),
  );
  t.after(async () => {
    await page.close();
    server.close();
    assert.deepEqual([errors, new Set(requests)], [[], new Set(['GET'])]);
  });
  await page.addInitScript(before);
  await page.goto(`${origin}/index.html`);
  return page;
}

async function drop(page, files) {
  const encoded = Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString('base64')]);
  const dataTransfer = await page.evaluateHandle(`{
    const transfer = new DataTransfer();
    for (const [name, text] of ${JSON.stringify(encoded)})
      transfer.items.add(new File([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], name));
    transfer;
  }`);
  await page.dispatchEvent('main', 'drop', { dataTransfer });
}

async function statusAtEnd(page) {
  await page.waitForSelector('body:not([data-state=baking])');
  return page.textContent('#status');
}

async function middlePixel(page) {
  const png = (await page.locator('main').screenshot()).toString('base64');
  return page.evaluate(`(async () => {
    const picture = await createImageBitmap(await (await fetch('data:image/png;base64,${png}')).blob());
    const context = new OffscreenCanvas(picture.width, picture.height).getContext('2d');
    context.drawImage(picture, 0, 0);
    return [...context.getImageData(picture.width / 2, picture.height / 2, 1, 1).data];
  })()`);
}

async function keep(page, name) {
  if (process.env.KILN_SCREENSHOTS) await page.screenshot({ path: join(process.env.KILN_SCREENSHOTS, `${name}.png`) });
}

// A green floor, whose buffer is a file of its own.
const floor = tiles({ materials: [matte([0.1, 0.8, 0.1])] });
const buffer = Buffer.from(floor.buffers[0].uri.split(',')[1], 'base64');
floor.buffers[0].uri = 'floor.bin';
const FLOOR = { '<b>floor.gltf': JSON.stringify(floor), 'floor.bin': buffer };

execFileSync(join(programs, 'kiln-bathroom-scene'), [join(folder, 'bathroom.glb')]);
const ROOM = { 'bathroom.glb': readFileSync(join(folder, 'bathroom.glb')) };

for (const isolated of [true, false]) {
  it(`bakes what is dropped, shows it and offers it, ${isolated ? 'on many threads' : 'without isolation'}`, async (t) => {
    const page = await open(t, { isolated });
    await drop(page, FLOOR);
    await page.waitForSelector('[data-state=ready]');
    assert.equal(await page.textContent('#scene'), '<b>floor.gltf');
    assert.equal(/one thread/.test(await page.textContent('#status')), !isolated);
    await page.selectOption('#sun', 'add');
    await page.fill('#elevation', '30');
    await page.selectOption('#sky', 'even');
    await page.click('#bake');
    assert.match(await statusAtEnd(page), /^Baked in/);
    const [red, green, blue] = await middlePixel(page);
    assert.ok(green > 90 && green > 1.5 * Math.max(red, blue), `${red} ${green} ${blue}`);

    const [download] = await Promise.all([page.waitForEvent('download'), page.click('#download')]);
    assert.match(download.suggestedFilename(), /floor.baked.glb$/);
    const words = ['sample', await download.path(), '--at=0,0,0', '--normal=0,1,0'];
    const lux = parseFloat(execFileSync(join(programs, 'kiln'), words, { encoding: 'utf8' }));
    assert.ok(Math.abs(lux / (10 * Math.sin(Math.PI / 6) + Math.PI) - 1) < 0.01, `${lux} lux`);
  });
}

it('shows the light while it bakes, and Cancel ends every worker', async (t) => {
  const page = await open(t);
  await keep(page, 'page-empty');
  await drop(page, ROOM);
  await page.selectOption('#sky', 'daylight');
  await page.selectOption('#quality', 'normal');
  await page.click('#bake');
  await page.waitForSelector('#hint', { state: 'hidden' });
  assert.equal(await page.getAttribute('body', 'data-state'), 'baking');
  assert.equal(page.workers().filter((each) => /worker-/.test(each.url())).length, 1);
  await keep(page, 'page-baking');
  await page.click('#cancel');
  assert.equal(await statusAtEnd(page), 'Cancelled.');
  for (let waits = 0; page.workers().length > 0 && waits < 600; waits++) await page.waitForTimeout(100);
  assert.deepEqual(page.workers(), []);
});

it('on a phone, says what is wrong, and then still bakes', async (t) => {
  const before = "Object.defineProperty(navigator, 'deviceMemory', { value: 0.25 })";
  const page = await open(t, { viewport: { width: 390, height: 780 }, before });
  await drop(page, ROOM);
  await page.selectOption('#quality', 'final');
  await page.click('#bake');
  assert.match(await statusAtEnd(page), /needs about .* and has 128 MiB here/);
  await keep(page, 'page-phone-refusing');
  await drop(page, { 'floor.gltf': FLOOR['<b>floor.gltf'] });
  await page.click('#bake');
  assert.match(await statusAtEnd(page), /floor\.bin/);
  await drop(page, FLOOR);
  await page.selectOption('#quality', 'draft');
  await page.selectOption('#sun', 'add');
  await page.click('#bake');
  assert.match(await statusAtEnd(page), /^Baked in/);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 390);
  await keep(page, 'page-phone');
});
