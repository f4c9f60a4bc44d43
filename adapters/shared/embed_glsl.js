// Makes a module of the GLSL that the adapters share with Kiln's renderer. Each package runs this before it is built.
import { readFileSync, writeFileSync } from 'node:fs';
import { URL } from 'node:url';

const source = readFileSync(new URL('../../src/kiln/render/shaders/baked_specular.glsl', import.meta.url), 'utf8');
const code = JSON.stringify(source.replace(/ *\/\/.*/g, '').replace(/\n+/g, '\n'));
writeFileSync(new URL('glsl.generated.ts', import.meta.url), `export const BAKED_SPECULAR: string = ${code};\n`);
