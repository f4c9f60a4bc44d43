// Each adapter as a user gets it: packed, and installed in an empty folder.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { openEngine } from './engine.js';
import { bake, folder, tiles } from './scenes.js';
import { assertNear } from './suite.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const npm = (cwd, ...words) => execFileSync('npm', [...words, '--silent'], { cwd, encoding: 'utf8' });
const installed = (name) =>
  `${name}@${JSON.parse(readFileSync(join(root, 'node_modules', name, 'package.json'), 'utf8')).version}`;

for (const [adapter, peers] of Object.entries({
  three: ['three'],
  babylon: ['@babylonjs/core', '@babylonjs/loaders'],
})) {
  it(`kiln-${adapter} loads a baked file once packed and installed`, async () => {
    const project = join(folder, adapter);
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{}');
    const tarball = npm(join(root, adapter), 'pack', '--pack-destination', project).trim();
    npm(project, 'install', '--prefer-offline', '--no-audit', `./${tarball}`, ...peers.map(installed));
    const page = join(adapter, 'test/page.ts');
    for (const file of [page, 'testing/measure.ts']) cpSync(join(root, file), join(project, file));

    const engine = await openEngine(join(project, page));
    try {
      assertNear((await engine.radiance(bake(tiles(), '--sky 1'), [[0, 0]]))[0], 0.5);
    } finally {
      await engine.close();
    }
  });
}
