// kiln-bake as a user gets it: from the tarballs in KILN_PACKAGES, in an empty folder.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folder } from '../../testing/scenes.js';

const packages = process.env.KILN_PACKAGES;

export const packed = (name) =>
  join(
    packages,
    readdirSync(packages).find((file) => new RegExp(`^${name}-\\d`).test(file)),
  );

export function install(name, ...specifiers) {
  const project = join(folder, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  execFileSync('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', ...specifiers], { cwd: project });
  return project;
}

let serial = 0;

/** Imports as the project's own code would. */
export function importIn(project, specifier) {
  const file = join(project, `import-${serial++}.mjs`);
  writeFileSync(file, `export * from '${specifier}';`);
  return import(file);
}
