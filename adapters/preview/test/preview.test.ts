import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { basename, join } from 'node:path';
import { after, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { assertNear } from '../../testing/engine.js';
import { watchForGlErrors } from '../../testing/gl_errors.js';
import { GREEN_AVIF, skyPicture, solidBasisImage } from '../../testing/images.js';
import { bake, edited, folder, lightNode, matte, save, tiles, withTextures } from '../../testing/scenes.js';
import { launchChromium } from '../scripts/chromium.js';
import { programs, servePreview } from '../scripts/server.js';

const MARKUP = '<img src=x onerror="document.title=1">';
const SCREENSHOT = fileURLToPath(new URL('../scripts/screenshot.ts', import.meta.url));
const baked = bake(
  tiles({
    materials: [matte([0.8, 0, 0])],
    nodes: [{ mesh: 0, name: MARKUP }, lightNode(0, [0.5, 1, 0], { kiln_group: MARKUP })],
    lights: [{ type: 'point', intensity: 3 }],
  }),
);
const served = await servePreview(baked);
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 900, height: 500 } });
const assertNoGlError = await watchForGlErrors(page);

const kiln = (...words) => execFileSync(join(programs, 'kiln'), words, { stdio: 'pipe', timeout: 20_000 });

async function settled() {
  await page.waitForSelector('[data-state=ready], [data-state=failed]');
  await assertNoGlError();
}

async function visit(parameters = {}) {
  await page.goto(served.url({ eye: '0,2,0.5', target: '0,0,0', ...parameters }));
  await settled();
}

async function drop(name, bytes) {
  await page.evaluate(`{
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array([${[...bytes]}])], ${JSON.stringify(name)}));
    window.dispatchEvent(new DragEvent('drop', { dataTransfer }));
  }`);
  await settled();
  return page.textContent('#message');
}

async function centrePixel() {
  const png = await page.screenshot({ clip: { x: 452, y: 252, width: 1, height: 1 } });
  await assertNoGlError();
  return page.evaluate(`(async () => {
    const context = new OffscreenCanvas(1, 1).getContext('2d');
    context.drawImage(await createImageBitmap(new Blob([new Uint8Array([${[...png]}])])), 0, 0);
    return [...context.getImageData(0, 0, 1, 1).data];
  })()`);
}

describe('the preview page', () => {
  after(() => Promise.all([browser.close(), served.close()]));

  it('shows each new bake of a file that it watches, from the same camera', async () => {
    const floorOf = (colour, translation) =>
      bake(tiles({ materials: [matte(colour)], nodes: [{ mesh: 0 }, { mesh: 0, translation }] }), '--sky 1');
    const file = floorOf([0.8, 0, 0], [0, -1, 0]);
    const watched = await servePreview(file);
    await page.goto(watched.url());
    await settled();
    const before = await centrePixel();
    await page.evaluate(`document.body.dataset.state = 'old'`);
    // Framed afresh, the camera would look at the gap between these two tiles.
    renameSync(floorOf([0, 0.8, 0], [40, 0, 0]), file);
    await settled();
    const [red, green] = await centrePixel();
    await page.goto('about:blank');
    await watched.close();
    assert.ok(before[0] > 100 && red < 50 && green > 100, `${before} then ${red},${green}`);
  });

  it('shows each view, and follows the exposure', async () => {
    await visit();
    const seen = {};
    for (const view of ['scene', 'texels', 'atlas', 'light']) {
      await page.selectOption('#view', view);
      seen[view] = await centrePixel();
    }
    assert.ok(seen.scene[0] > 100 && seen.scene[1] < 60, `scene: ${seen.scene}`);
    for (const view of ['light', 'atlas'])
      assert.ok(seen[view][0] > 50 && seen[view][0] === seen[view][2], `${view}: ${seen[view]}`);
    assert.notEqual(seen.texels[0], seen.texels[2]);
    await page.fill('#exposure', '-2');
    assert.ok((await centrePixel())[0] < seen.light[0] / 1.5);
  });

  it('shows a sky picture', async () => {
    await visit({ target: '0,3,1.5', exposure: '0.5' });
    await drop('sky.glb', readFileSync(bake(tiles(), `--sky ${save(skyPicture(), 'hdr')}`)));
    const [red, green, blue] = await centrePixel();
    assert.ok(red > 200 && red > green && green > blue && blue > 50, `${red},${green},${blue}`);
  });

  it('shows Basis Universal and AVIF textures, and asks no other server for anything', async () => {
    const origins = new Set();
    const record = (request) => request.url().startsWith('http') && origins.add(new URL(request.url()).origin);
    page.on('request', record);
    await visit({ exposure: '1' });
    const material = { pbrMetallicRoughness: { metallicFactor: 0, baseColorTexture: { index: 0 } } };
    for (const texture of [
      [solidBasisImage(0, 200, 0), 'KHR_texture_basisu'],
      [GREEN_AVIF, 'EXT_texture_avif'],
    ]) {
      const document = { ...withTextures(tiles({ materials: [material] }), texture), extensionsRequired: [texture[1]] };
      assert.equal(await drop('green.glb', readFileSync(bake(document, '--sky 1'))), '');
      const [red, green] = await centrePixel();
      assert.ok(red < 30 && Math.abs(green - 200) < 10, `${texture[1]}: ${red},${green}`);
    }
    page.off('request', record);
    assert.deepEqual([...origins], [new URL(served.url()).origin]);
  });

  it('shows the same picture in each engine, and slides a light group there', async () => {
    await visit({ exposure: '0.5' });
    const [wanted] = await centrePixel();
    for (const engine of ['three-webgpu', 'babylon', 'babylon-webgpu', 'three']) {
      await page.selectOption('#engine', engine);
      await settled();
      assert.equal(await page.textContent('#message'), '');
      assert.equal(await page.locator('#engine-stage canvas').count(), engine === 'three' ? 0 : 1);
      const [whole] = await centrePixel();
      await page.fill('#groups input', '0.25');
      const [dimmed] = await centrePixel();
      await page.fill('#groups input', '1');
      assert.ok(Math.abs(whole - wanted) <= 3 && dimmed < 0.6 * whole, `${engine}: ${whole}, ${dimmed} and ${wanted}`);
    }
  });

  it('compares the bake with the file as three.js would light it', async () => {
    // The roof shades the floor in the bake alone.
    const nodes = [{ mesh: 0 }, { mesh: 0, translation: [0, 3, 0], scale: [2, 1, 2] }];
    await visit({ exposure: '1' });
    await drop('roofed.glb', readFileSync(bake(tiles({ nodes }), '--sun 0,1,0:3')));
    const [shaded] = await centrePixel();
    await page.fill('#unbaked', '60');
    await settled();
    const [lit] = await centrePixel();
    assert.ok(shaded < 30 && lit > 150, `${shaded} and ${lit}`);
  });

  it('reads the lux where one clicks', async () => {
    await visit();
    await page.mouse.click(450, 250);
    const lux = Number(/([\d.]+) lux/.exec(await page.textContent('#picked'))[1]);
    assertNear([lux], 3 / 1.25 ** 1.5);
  });

  it('shows a compressed .gltf, and says when a new bake is damaged', async () => {
    const file = bake(tiles({ materials: [matte([0, 0.8, 0])] }), '--sky 1 --compress', 'gltf');
    const watched = await servePreview(file);
    await page.goto(watched.url({ engine: 'babylon' }));
    await settled();
    const [red, green] = await centrePixel();
    writeFileSync(file, '{"asset":');
    await page.waitForSelector('[data-state=failed]');
    const message = await page.textContent('#message');
    await page.goto('about:blank');
    await watched.close();
    assert.ok(red < 50 && green > 100, `${red},${green}`);
    assert.match(message, /JSON/);
  });

  it('is refused for a file that is damaged or not baked', async () => {
    await assert.rejects(servePreview(save(tiles())), /run kiln bake on it first/);
    await assert.rejects(servePreview(save(readFileSync(baked).subarray(0, 900), 'glb')), /error: .*\.glb/);
    await assert.rejects(servePreview(join(folder, 'none.glb')), /none\.glb/);
  });

  it('can be started again at once on the same port', async () => {
    const first = await servePreview(baked);
    await page.goto(first.url());
    await settled();
    await first.close();
    await page.goto('about:blank');
    await (await servePreview(baked, new URL(first.url()).port)).close();
  });

  it('takes no port that another has', () => {
    const { port } = new URL(served.url());
    assert.throws(() => kiln('preview', baked, '--port', port), /in use/);
  });

  it("is written as a static site, again over its own, and never over the user's files", async () => {
    const site = join(folder, 'site');
    for (let time = 0; time < 2; time++) kiln('preview', baked, '--out', site);
    assert.deepEqual(readFileSync(join(site, 'scene.glb')), readFileSync(baked));
    assert.throws(() => kiln('preview', baked, '--out', folder), /holds other files/);
    const host = 'http://localhost/shared/level/';
    await page.route(`${host}**`, (route) =>
      route.fulfill({ path: join(site, route.request().url().slice(host.length) || 'index.html') }),
    );
    await page.goto(host);
    await settled();
    assert.equal(await page.textContent('#title'), basename(baked));
    assert.ok((await centrePixel())[0] > 100);
  });

  it('walks', async () => {
    await visit();
    await page.selectOption('#move', 'walk');
    await page.keyboard.down('d');
    await page.waitForFunction(`(() => {
      const canvas = document.getElementById('canvas');
      canvas.dispatchEvent(new MouseEvent('click', { clientX: 450, clientY: 250 }));
      return /at 0\\.[1-9]/.test(document.getElementById('picked').textContent);
    })()`);
    await page.keyboard.up('d');
  });

  it('shows names as text', async () => {
    await visit({ name: MARKUP });
    await page.mouse.click(450, 250);
    assert.equal(await page.textContent('#title'), MARKUP);
    assert.ok((await page.textContent('#picked')).startsWith(MARKUP));
    assert.equal(await page.textContent('#groups'), MARKUP);
    assert.ok((await drop(MARKUP, [1, 2, 3])).includes(MARKUP));
    assert.equal(await page.locator('img').count(), 0);
  });

  it('says what is wrong with a file, and then takes a good one', async () => {
    await visit({ file: 'gone.glb' });
    assert.match(await page.textContent('#message'), /404/);
    const bytes = readFileSync(baked);
    const unbaked = edited(baked, (document) => (document.extensionsUsed = []));
    assert.match(await drop('a.glb', readFileSync(unbaked)), /a\.glb.*not baked/);
    assert.match(await drop('b.glb', bytes.subarray(0, 100)), /cut short/);
    assert.match(await drop('c.txt', Buffer.from('some words, and no scene at all')), /not a GLB/);
    assert.equal(await drop('d.glb', bytes), '');
  });

  it('does not serve the file under a foreign host name', async () => {
    const url = new URL('scene.glb', served.url());
    const response = await new Promise((resolve) => get(url, { headers: { host: 'other.example' } }, resolve));
    assert.equal(response.resume().statusCode, 403);
  });

  it('serves only the page and the file, on loopback, and lets no other origin read them', async () => {
    const ask = (path) =>
      new Promise((resolve) =>
        get(new URL(path, served.url()), { headers: { origin: 'http://localhost:1' } }, (response) =>
          resolve(response.resume()),
        ),
      );
    assert.equal(new URL(served.url()).hostname, '127.0.0.1');
    const { statusCode, headers } = await ask('scene.glb');
    assert.deepEqual([statusCode, headers['access-control-allow-origin']], [200, undefined]);
    for (const path of [basename(save({})), 'package.json', 'src/main.ts'])
      assert.equal((await ask(path)).statusCode, 404, path);
  });

  it('is photographed by the screenshot script', () => {
    const flags = ['-o', join(folder, 'shot.png'), '--size', '64x48', '--view', 'scene', '--view', 'light'];
    execFileSync('npx', ['tsx', SCREENSHOT, baked, ...flags]);
    const [first, second] = [1, 2].map((number) => readFileSync(join(folder, `shot-${number}.png`)));
    assert.equal(first.readUInt32BE(16), 64);
    assert.notDeepEqual(first, second);
  });

  it('is not photographed onto its own file', () => {
    const link = join(folder, 'link.png');
    symlinkSync(baked, link);
    const words = ['tsx', SCREENSHOT, baked, '-o', link];
    assert.throws(() => execFileSync('npx', words, { stdio: 'pipe' }), /is the file to be shown/);
  });
});
