// Baked files through the tools that users run: glTF Transform, gltfpack and <model-viewer>.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { center, mergeDocuments, prune, uninstance, unpartition } from '@gltf-transform/functions';
import { KILN_EXTENSIONS } from 'kiln-gltf-transform';
import { launchChromium } from '../../preview/scripts/chromium.js';
import { dimAndBright, instancedTiles } from '../../testing/cases/lightmaps.js';
import { assertNear, openEngine } from '../../testing/engine.js';
import { bake, documentOf, folder, lightNode, matte, programs, save, tiles } from '../../testing/scenes.js';
import { assertValid } from '../../testing/validity.js';

const at = (path) => fileURLToPath(new URL(path, import.meta.url));
const tool = (name, ...words) => promisify(execFile)(at(`../../node_modules/.bin/${name}`), words);
const kiln = (...words) => execFileSync(join(programs, 'kiln'), words, { encoding: 'utf8' });
const io = new NodeIO().registerExtensions([...ALL_EXTENSIONS, ...KILN_EXTENSIONS]);
const engine = await openEngine({ page: 'three_webgl.ts' });
after(engine.close);

let serial = 0;
async function transform(command, input, ...flags) {
  const output = join(folder, `transformed-${serial++}.glb`);
  await tool('gltf-transform', command, input, output, ...flags);
  return output;
}
const withConfig = (command, input, ...flags) => transform(command, input, ...flags, '--config', at('../config.js'));

// Six colours, which `optimize` makes a palette of. One is a mirror, and a dim tile's chart lies beside a bright one's.
function level() {
  const materials = [0.2, 0.3, 0.4, 0.5, 0.6].map((green) => matte([0.5, green, 0.5]));
  const { nodes, extensions } = dimAndBright();
  return tiles({
    materials: [...materials, { pbrMetallicRoughness: { roughnessFactor: 0 } }],
    nodes: [
      ...nodes,
      ...[1, 2, 3, 4, 5].map((mesh) => ({ mesh, translation: [2 * mesh - 6, 0, -3] })),
      { extras: { kiln_fire: 'candle' }, translation: [0, 0.5, 30] },
    ],
    lights: extensions.KHR_lights_punctual.lights,
  });
}

// The dim tile's corners are where a rounded UV would read the bright one.
const PLACES = ['-2.999,0,0.999', '-1.001,0,-0.999', '-2.999,0,-0.999', '-1.001,0,0.999', '2,0,0'];
const luxIn = (file) =>
  PLACES.map((place) => kiln('sample', file, `--at=${place}`, '--normal=0,1,0').split(' ').map(Number));

describe('glTF Transform', { concurrency: 2 }, () => {
  const files = { plain: bake(level(), '--size 100'), compressed: bake(level(), '--size 100 --compress') };
  const wanted = luxIn(files.plain);
  for (const [kind, command, ...flags] of [
    ['plain', 'optimize'],
    ['compressed', 'optimize', '--compress', 'draco'],
    ['plain', 'dedup'],
    ['plain', 'prune'],
    ['plain', 'resize', '--width', '8', '--height', '8'],
    ['plain', 'webp'],
    ['plain', 'draco'],
    ['plain', 'meshopt'],
  ]) {
    it(`${command} keeps the bake of a ${kind} file`, async () => {
      const output = await withConfig(command, files[kind], ...flags);
      await assertValid(output);
      luxIn(output).forEach((lux, p) => assertNear(lux, wanted[p], 0, PLACES[p]));
      const { materials, nodes, extensions } = documentOf(output);
      const { reflections, fires } = extensions.KILN_lighting;
      assert.ok(materials[reflections.mirrors[0].material]);
      assert.ok(nodes[fires[0].node].extras.kiln_fire);
      assert.equal(nodes.filter((node) => node.extensions?.KILN_lighting?.lightMode === 'baked').length, 2);
      assert.equal(
        materials.every((material) => material.extensions.MOZ_lightmap),
        kind === 'plain',
      );
    });
  }
});

it('an optimised file draws as before, by its pages and by their fallback, and can be baked again', async () => {
  for (const flags of ['', '--share-meshes']) {
    const output = await withConfig('optimize', bake(level(), flags));
    for (const hdr of [true, false])
      assertNear((await engine.radiance(output, [[2, 0]], { hdr, exposure: 0.2 }))[0], [3.18, 1.27, 3.18]);
    assertNear(luxIn(bake(output))[4], 20);
  }
});

it('optimised input stays compressed, and its instances stay instances', async () => {
  const many = tiles({ nodes: [-3, -1, 1, 3, 5].map((x) => ({ mesh: 0, translation: [x, 0, 0] })) });
  for (const [codec, name] of [
    ['draco', 'KHR_draco_mesh_compression'],
    ['meshopt', 'EXT_meshopt_compression'],
  ]) {
    const output = bake(await transform('optimize', save(many), '--compress', codec), '--sky 1');
    await assertValid(output);
    for (const needed of [name, 'EXT_mesh_gpu_instancing'])
      assert.ok(documentOf(output).extensionsUsed.includes(needed));
    assertNear((await engine.radiance(output, [[1, 0]]))[0], 0.5);
  }
});

it('the API keeps instances, may write twice, and stops where a step would break the bake', async () => {
  const file = bake(instancedTiles());
  const document = await io.read(file);
  await document.transform(prune());
  await io.writeBinary(document);
  const [dim, bright] = await engine.radiance(
    save(await io.writeBinary(document), 'glb'),
    [
      [-2, 0],
      [2, 0],
    ],
    { exposure: 0.2 },
  );
  assert.ok(bright[1] > 3 && dim[1] < 0.05);
  await document.transform(uninstance());
  await assert.rejects(io.writeBinary(document), /rectangles of its instances/);

  const centred = await io.read(bake(level()));
  await centred.transform(center());
  await assert.rejects(io.writeBinary(centred), /moved away from its probes/);

  const merged = await io.read(bake(level()));
  mergeDocuments(merged, await io.read(file));
  await merged.transform(unpartition());
  await assert.rejects(io.writeBinary(merged), /another bake/);
});

it('a file that gltfpack or a plain glTF Transform has stripped is recognised', async () => {
  const [file, packed] = [bake(level()), join(folder, 'packed.glb')];
  await tool('gltfpack', '-i', file, '-o', packed);
  for (const stripped of [packed, await transform('prune', file)]) {
    assert.match(kiln('inspect', stripped), /optimisers first, and kiln bake last/);
    await engine.radiance(stripped, []);
    assert.match(engine.takeWarnings(), /optimisers first, and kiln bake last/);
  }
  await tool('gltfpack', '-i', save(tiles()), '-o', packed, '-cc');
  const baked = bake(packed, '--sky 1');
  await assertValid(baked);
  assertNear((await engine.radiance(baked, [[0, 0]]))[0], 0.5);
});

it('<model-viewer> shows the light of an unlit file', async () => {
  const lamp = { type: 'point', intensity: 1 };
  const file = bake(tiles({ nodes: [{ mesh: 0 }, lightNode(0, [0.5, 0.5, 0])], lights: [lamp] }), '--unlit');
  await assertValid(file, { baked: false });
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 256, height: 256 } });
    await page.addScriptTag({
      type: 'module',
      path: at('../../node_modules/@google/model-viewer/dist/model-viewer.min.js'),
    });
    const source = `data:model/gltf-binary;base64,${readFileSync(file).toString('base64')}`;
    const orbit = `camera-orbit="0deg 0deg ${4 / Math.tan(Math.PI / 36)}m" min-camera-orbit="auto 0deg 1m" max-camera-orbit="auto auto 99m"`;
    const view = `${orbit} field-of-view="10deg" min-field-of-view="1deg" camera-target="0m 0m 0m" interaction-prompt="none"`;
    await page.evaluate(`new Promise((done, fail) => {
      document.body.style.margin = 0;
      document.body.innerHTML = '<model-viewer style="width:256px;height:256px" ${view} src="${source}"></model-viewer>';
      document.body.firstChild.addEventListener('poster-dismissed', done);
      document.body.firstChild.addEventListener('error', fail);
    })`);
    const points = [
      [0.5, 0],
      [0, 0],
      [-0.5, 0],
    ];
    const shown = await engine.valuesInPng(await page.screenshot(), points);
    (await engine.radianceInKiln(file, points)).forEach((want, p) => assertNear(shown[p], want, 0.01));
    assert.ok(shown[0][1] > shown[1][1] && shown[1][1] > 2 * shown[2][1]);
  } finally {
    await browser.close();
  }
});
