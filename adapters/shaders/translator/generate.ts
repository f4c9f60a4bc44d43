// Translates the adapters' shaders, and all that they include of Kiln's own, into GLSL ES 3.00 and WGSL. It writes them
// as a module for shared/linker.ts. Only the part of GLSL that those shaders use is known, and the rest is an error.
import { readFileSync, writeFileSync } from 'node:fs';
import { parse } from '@shaderfrog/glsl-parser/index.js';
import { preprocess } from '@shaderfrog/glsl-parser/preprocessor/index.js';
import { Library } from './library.js';

const ENTRY_POINTS = [
  ...['shade', 'facing', 'pageLight', 'shadowMask', 'lightWeight', 'weightOfLight'],
  ...['placeFlame', 'flameNits', 'screened', 'withFlecks', 'withSparkles'],
];

const included = new Set<string>();

function withIncludes(source: string): string {
  return source.replace(/^#include "(.*)"$/gm, (_, path: string) => {
    if (path.endsWith('.hpp') || included.has(path)) return '';
    included.add(path);
    const folder = path.startsWith('kiln/') ? '../../../src/' : '../';
    return withIncludes(readFileSync(new URL(folder + path, import.meta.url), 'utf8'));
  });
}

const source = withIncludes('#include "surface.glsl"\n#include "effects.glsl"\n');
const library = new Library(parse(preprocess(source, {}), { quiet: true }));
for (const name of ENTRY_POINTS) if (!library.signature(name)) throw new Error(`there is no function ${name}`);

const json = (entries: Map<string, unknown>): string => JSON.stringify(Object.fromEntries(entries), null, 1);
writeFileSync(
  new URL('../../shared/shaders.generated.ts', import.meta.url),
  `export const UNIFORMS = ${json(library.uniforms)} as const;\n` +
    `export const DECLARATIONS: Record<string, { glsl: string; wgsl: string }> = ${json(library.declarations)};\n`,
);
