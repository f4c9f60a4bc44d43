import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { documentOf, folder, programs, save, tiles } from '../../testing/scenes.js';
import { toPosix, toWindows, wordToPosix } from '../src/node/windows_paths.js';
import { importIn, install, packed } from './installed.js';

const project = install('plain', packed('kiln-bake'));
const { bake, bakeFile, KilnError } = await importIn(project, 'kiln-bake');
const floor = Buffer.from(JSON.stringify(tiles()));
const kiln = (...words) => execFileSync(join(programs, 'kiln'), words, { encoding: 'utf8' });
const luxOf = (glb) => kiln('sample', save(Buffer.from(glb), 'glb'), '--at=0,0,0', '--normal=0,1,0').split(' ');
const assertLux = (glb, wanted) =>
  luxOf(glb).forEach((lux, i) => assert.ok(Math.abs(lux / wanted[i] - 1) < 0.01, `${lux} is not ${wanted[i]}`));

it('is under 5 MB, and has no dependency and no install script', () => {
  assert.ok(statSync(packed('kiln-bake')).size < 5e6);
  const lock = JSON.parse(readFileSync(join(project, 'package-lock.json'), 'utf8'));
  assert.deepEqual(Object.keys(lock.packages), ['', 'node_modules/kiln-bake']);
  assert.ok(!lock.packages['node_modules/kiln-bake'].hasInstallScript);
});

it('bakes bytes, with progress, drafts and warnings', async () => {
  const [fractions, drafts] = [[], []];
  const scene = tiles({ nodes: [{ mesh: 0, extras: { kiln_statik: true } }] });
  const { glb, report, warnings, build } = await bake(
    { 'levels/-floor.gltf': new Blob([JSON.stringify(scene)]) },
    {
      sky: [1, 0.5, 0.25],
      sun: [{ towards: [0, 1, 0], lux: [1, 2, 3] }],
      texelsPerMetre: 8,
      keepTriangles: true,
      compress: false,
      onProgress: ({ fraction }) => fractions.push(fraction),
      onDraft: (draft) => drafts.push(draft),
    },
  );
  const wanted = [1 + Math.PI, 2 + Math.PI / 2, 3 + Math.PI / 4];
  assertLux(glb, wanted);
  // The first has the sun alone.
  assertLux(drafts[0], [1, 2, 3]);
  assert.deepEqual([build, report.texelsPerMetre, report.fileBytes.total], ['webassembly', 8, glb.length]);
  assert.match(warnings.join(), /kiln_statik/);
  assert.ok(fractions.length > 3 && fractions.every((each, i) => each >= (fractions[i - 1] ?? 0) && each <= 1));
});

it('takes a panorama as bytes', async () => {
  const sky = Buffer.concat([
    Buffer.from('#?RADIANCE\n\n-Y 1 +X 2\n'),
    Buffer.from([128, 128, 128, 130, 128, 128, 128, 130]),
  ]);
  const given = kiln('bake', save(floor), '-o', join(folder, 'sky.glb'), '--sky', save(sky, 'hdr'));
  assert.equal(given, '');
  assertLux((await bake(floor, { sky })).glb, luxOf(readFileSync(join(folder, 'sky.glb'))));
});

it('has a typed option for every flag', () => {
  const types = ['options.d.ts', 'node/index.d.ts']
    .map((name) => readFileSync(join(project, 'node_modules/kiln-bake/dist', name)))
    .join();
  const ownToTheApi = ['help', 'output', 'report', 'events', 'draft', 'noResume', 'watch'];
  const flags = [...kiln('bake', '--help').matchAll(/^ +(?:-\w,)?--([\w-]+)/gm)];
  assert.ok(flags.length > 30);
  const names = flags.map(([, flag]) => flag.replace(/-(.)/g, (_, letter) => letter.toUpperCase()));
  assert.deepEqual(
    names.filter((name) => !ownToTheApi.includes(name) && !types.includes(` ${name}?:`)),
    [],
  );
});

it('names what is wrong', async () => {
  const fails = (scene, options, kind, message) =>
    assert.rejects(bake(scene, options), { name: 'KilnError', kind, message });
  await fails(Buffer.from('not a scene'), {}, 'failed', /^scene.glb: /);
  await fails(floor, { qualty: 'draft' }, 'usage', /--quality/);
  await fails(floor, { size: 16384 }, 'failed', /needs about .* here/);
  await fails(floor, { sky: '/etc/sky.hdr' }, 'usage', /panorama's bytes/);
  await fails({ 'a.glb': floor, 'b.gltf': floor }, {}, 'usage', /one scene, not 2/);
  for (const name of ['../x.bin', '/x.bin', 'a\\..\\..\\x.bin', 'C:x.bin'])
    await fails({ 'a.gltf': floor, [name]: floor }, {}, 'usage', /not a path within/);
  await assert.rejects(bakeFile('none.glb', join(folder, 'out.glb')), KilnError);
});

it('cancels at once, and leaves no output', async () => {
  const [output, controller] = [join(folder, 'cancelled.glb'), new AbortController()];
  const options = { reference: true, samples: 1e6, signal: controller.signal, onProgress: () => controller.abort() };
  await assert.rejects(bakeFile(save(floor), output, options), { name: 'AbortError' });
  assert.ok(!existsSync(output));
  await assert.rejects(bake(floor, { signal: controller.signal }), { name: 'AbortError' });
});

it('takes a native package of its own version, and says which build it uses', async () => {
  const native = `kiln-bake-${process.platform}-${process.arch}`;
  const both = install('both', packed('kiln-bake'), packed(native));
  const said = (env = {}) =>
    spawnSync('npx', ['--no', '--', 'kiln', '--version'], {
      cwd: both,
      env: { ...process.env, ...env },
    }).stderr.toString();
  assert.match(said(), /using the native build/);
  assert.match(said({ KILN_PROGRAM: 'wasm' }), /using the WebAssembly build/);
  const api = await importIn(both, 'kiln-bake');
  const output = join(folder, 'native.glb');
  assert.equal((await api.bakeFile(save(floor), output, { sky: 1, export: join(folder, 'maps') })).build, 'native');
  assertLux(readFileSync(output), [Math.PI, Math.PI, Math.PI]);
  assert.ok(readdirSync(join(folder, 'maps')).includes('lightmap_0.exr'));
  writeFileSync(join(both, 'node_modules', native, 'package.json'), '{ "version": "0.0.1" }');
  assert.match(said(), /using the WebAssembly build/);
});

it('is a step of glTF Transform', { skip: parseInt(process.versions.node) < 20 }, async () => {
  const libraries = ['core', 'extensions', 'functions'].map((name) => `@gltf-transform/${name}@4`);
  const pipeline = install(
    'pipeline',
    '--ignore-scripts',
    packed('kiln-bake'),
    packed('kiln-gltf-transform'),
    ...libraries,
  );
  const specifiers = [
    '@gltf-transform/core',
    '@gltf-transform/extensions',
    '@gltf-transform/functions',
    'kiln-bake/gltf-transform',
  ];
  const [{ NodeIO }, { ALL_EXTENSIONS }, { dedup, prune }, { bakeLighting }] = await Promise.all(
    specifiers.map((name) => importIn(pipeline, name)),
  );
  const io = new NodeIO().registerExtensions(ALL_EXTENSIONS);
  const document = await io.read(save({ ...tiles(), extras: { kept: 1 } }));
  await document.transform(bakeLighting(io, { sky: 1 }), bakeLighting(io, { sky: 2 }), dedup(), prune());
  const glb = await io.writeBinary(document);
  assertLux(glb, [2 * Math.PI, 2 * Math.PI, 2 * Math.PI]);
  const { nodes, scenes, extras } = documentOf(save(Buffer.from(glb), 'glb'));
  assert.deepEqual([nodes.length, scenes.length, extras], [1, 1, { kept: 1 }]);
});

it('type-checks in a project, for Node.js and for a browser', () => {
  writeFileSync(
    join(project, 'use.ts'),
    `import { bake } from 'kiln-bake';
     export const size: number = (await bake(new Uint8Array(), { quality: 'draft' })).report.pageSize;
     // @ts-expect-error
     await bake(new Uint8Array(), { quality: 'best' });`,
  );
  const tsc = fileURLToPath(new URL('../../node_modules/.bin/tsc', import.meta.url));
  for (const [module, resolution] of [
    ['nodenext', 'nodenext'],
    ['es2022', 'bundler'],
  ]) {
    const words = ['--noEmit', '--strict', '--target', 'es2022', '--module', module, '--moduleResolution', resolution];
    assert.equal(spawnSync(tsc, [...words, 'use.ts'], { cwd: project }).stdout.toString(), '');
  }
});

it("translates Windows' paths both ways", () => {
  for (const [typed, inside, outside] of [
    ['c:\\a\\b.glb', '/C:/a/b.glb', 'C:/a/b.glb'],
    ['\\\\host\\share\\b.glb', '/UNC:/host/share/b.glb', '//host/share/b.glb'],
    ['\\\\?\\D:\\b', '/D:/b', 'D:/b'],
    ['..\\b.glb', '../b.glb', '../b.glb'],
  ]) {
    assert.deepEqual([toPosix(typed), toWindows(inside)], [inside, outside]);
  }
  assert.deepEqual(['/C:', '/C:/work/D:/sky.hdr'].map(toWindows), ['C:/', 'C:/work/D:/sky.hdr']);
  assert.deepEqual(['--sky=C:\\s.hdr', '--sun=0,1,0:10', '-oC:\\o'].map(wordToPosix), [
    '--sky=/C:/s.hdr',
    '--sun=0,1,0:10',
    '-o/C:/o',
  ]);
});
