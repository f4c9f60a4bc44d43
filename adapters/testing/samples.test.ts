// Files in every shape that exporters write gain no error from a bake, by the Khronos validator. So do those under the
// folder that KILN_TEST_SCENES names, if it is set.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { it } from 'node:test';
import validator from 'gltf-validator';
import { bake, folder, programs } from './scenes.js';

// A copy, since the validator ignores a Buffer's offset in its pool.
const bytesIn = (path) => new Uint8Array(readFileSync(path));

async function errorCodes(path) {
  const externalResourceFunction = async (uri) => bytesIn(join(dirname(path), decodeURIComponent(uri)));
  const { issues } = await validator.validateBytes(bytesIn(path), { externalResourceFunction, maxIssues: 0 });
  return issues.messages.filter((message) => message.severity === 0).map((message) => message.code);
}

function scenesUnder(parent) {
  return readdirSync(parent, { withFileTypes: true }).flatMap((entry) => {
    const path = join(parent, entry.name);
    return entry.isDirectory() ? scenesUnder(path) : /\.gl(b|tf)$/.test(path) ? [path] : [];
  });
}

const samples = execFileSync(join(programs, 'kiln-sample-files'), [folder], { encoding: 'utf8' }).trim().split('\n');
for (const path of samples) {
  it(`${basename(path)} is valid once baked`, async () => {
    for (const extension of ['glb', 'gltf']) {
      assert.deepEqual(await errorCodes(bake(path, '--probe-spacing 2', extension)), []);
    }
    for (const flag of ['--compress', '--unlit'])
      assert.deepEqual(await errorCodes(bake(path, `--probe-spacing 2 ${flag}`)), []);
  });
}

for (const path of process.env.KILN_TEST_SCENES ? scenesUnder(process.env.KILN_TEST_SCENES) : []) {
  it(`${basename(path)} gains no error`, async () => {
    const before = await errorCodes(path);
    for (const extension of ['glb', 'gltf']) {
      const after = await errorCodes(bake(path, '--size 384', extension));
      assert.deepEqual(
        after.filter((code) => !before.includes(code)),
        [],
      );
    }
  });
}
