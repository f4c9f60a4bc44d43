// Small glTF scenes, baked by the real program.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { programs } from '../preview/scripts/server.js';
import { HALF_METRES, SIDE } from './pages/measure.js';

export { programs };
export const folder = mkdtempSync(join(tmpdir(), 'kiln-test-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

export function matte(colour = [0.5, 0.5, 0.5], extensions = {}) {
  return {
    pbrMetallicRoughness: { baseColorFactor: [...colour, 1], metallicFactor: 0 },
    extensions: { KHR_materials_specular: { specularFactor: 0 }, ...extensions },
  };
}

/** A node that holds light number `light`, and points down. */
export function lightNode(light, translation, extras = {}) {
  const rotation = [-Math.SQRT1_2, 0, 0, Math.SQRT1_2];
  return { translation, rotation, extras, extensions: { KHR_lights_punctual: { light } } };
}

/** Mesh i is a floor tile, 2 m a side, with material i. */
export function tiles({ materials = [matte()], nodes = [{ mesh: 0 }], lights = [] } = {}) {
  const corners = [-1, 0, 1, 1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0, -1, -1, 0, -1];
  const data = Buffer.from(new Float32Array([...corners, ...Array(6).fill([0, 1, 0]).flat()]).buffer);
  const vectors = { bufferView: 0, componentType: 5126, type: 'VEC3', count: 6 };
  return {
    asset: { version: '2.0' },
    extensionsUsed: [
      ...new Set([
        'KHR_lights_punctual',
        ...[...materials, ...nodes].flatMap((each) => Object.keys(each.extensions ?? {})),
      ]),
    ],
    ...(lights.length > 0 && { extensions: { KHR_lights_punctual: { lights } } }),
    scene: 0,
    scenes: [{ nodes: nodes.map((_, i) => i) }],
    nodes,
    materials,
    meshes: materials.map((_, material) => ({ primitives: [{ attributes: { POSITION: 0, NORMAL: 1 }, material }] })),
    accessors: [
      { ...vectors, min: [-1, 0, -1], max: [1, 0, 1] },
      { ...vectors, byteOffset: 72 },
    ],
    bufferViews: [{ buffer: 0, byteLength: data.length, byteStride: 12 }],
    buffers: [{ byteLength: data.length, uri: `data:application/octet-stream;base64,${data.toString('base64')}` }],
  };
}

/** Gives a document from `tiles` two UV sets, and texture i for each [image, extension that names it, if any]. */
export function withTextures(document, ...textures) {
  const uri = (type, bytes) => `data:${type};base64,${Buffer.from(bytes).toString('base64')}`;
  const uvs = new Float32Array([0, 1, 1, 1, 1, 0, 0, 1, 1, 0, 0, 0]);
  const buffer =
    document.buffers.push({ byteLength: uvs.byteLength, uri: uri('application/octet-stream', uvs.buffer) }) - 1;
  const bufferView = document.bufferViews.push({ buffer, byteLength: uvs.byteLength, byteStride: 8 }) - 1;
  const set = document.accessors.push({ bufferView, componentType: 5126, type: 'VEC2', count: 6 }) - 1;
  for (const { primitives } of document.meshes)
    Object.assign(primitives[0].attributes, { TEXCOORD_0: set, TEXCOORD_1: set });
  document.images = textures.map(([{ mimeType, bytes }]) => ({ mimeType, uri: uri(mimeType, bytes) }));
  document.textures = textures.map(([, name], source) => (name ? { extensions: { [name]: { source } } } : { source }));
  document.extensionsUsed.push(...textures.flatMap(([, name]) => name ?? []));
  return document;
}

/** Makes the first node of a document from `tiles` place its mesh twice: red at x = -2, and green at x = 2. */
export function withColouredInstances(document: ReturnType<typeof tiles>): ReturnType<typeof tiles> {
  const data = Buffer.from(new Float32Array([-2, 0, 0, 2, 0, 0, 1, 0, 0, 0, 1, 0]).buffer);
  const uri = `data:application/octet-stream;base64,${data.toString('base64')}`;
  const buffer = document.buffers.push({ byteLength: data.length, uri }) - 1;
  const bufferView = document.bufferViews.push({ buffer, byteLength: data.length }) - 1;
  const [TRANSLATION, _COLOR_0] = [0, 24].map(
    (byteOffset) =>
      document.accessors.push({ bufferView, byteOffset, componentType: 5126, type: 'VEC3', count: 2 }) - 1,
  );
  document.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION, _COLOR_0 } } };
  document.extensionsUsed.push('EXT_mesh_gpu_instancing');
  return document;
}

let serial = 0;

/** Writes bytes or a document to a new file, and returns its path. */
export function save(contents, extension = 'gltf') {
  const path = join(folder, `${serial++}.${extension}`);
  writeFileSync(path, contents instanceof Uint8Array ? contents : JSON.stringify(contents));
  return path;
}

const made = new Map();

/** Each engine is given the same files, so they are made once. */
function once(make) {
  return (...parameters) => {
    const key = make.name + JSON.stringify(parameters);
    if (!made.has(key) || !existsSync(made.get(key))) made.set(key, make(...parameters));
    return made.get(key);
  };
}

/** Bakes a document or a file, and returns the output's path. */
export const bake = once(function bakeAfresh(scene, flags = '', extension = 'glb') {
  const output = join(folder, `${serial++}.${extension}`);
  const input = typeof scene === 'string' ? scene : save(scene);
  const size = /--size|--texels-per-metre/.test(flags) ? '' : '--size 64';
  const options = `--device cpu --samples 16 ${size} ${flags}`.split(' ').filter(Boolean);
  execFileSync(join(programs, 'kiln'), ['bake', input, '-o', output, ...options], { stdio: 'pipe' });
  return output;
});

/** A PNG from `kiln render`, of what the test pages see with the same options. */
export const render = once(function renderAfresh(
  file,
  { eye, exposure = 1, groups = {}, seconds = 0, wind = [0, 0, 0] },
) {
  const output = join(folder, `${serial++}.png`);
  const height = 200;
  const view = eye
    ? `--eye=${eye} --target=${[eye[0], eye[1], eye[2] - 1]} --fov 90`
    : `--eye=0,${height},0.5 --target=0,0,0 --fov ${(360 / Math.PI) * Math.atan(HALF_METRES / height)}`;
  const flags = [
    ...`${view} --size ${SIDE}x${SIDE} --exposure ${exposure} --tonemap none --time ${seconds}`.split(' '),
    ...Object.entries(groups).map(([name, weight]) => `--group=${name}=${weight}`),
    `--wind=${wind}`,
  ];
  execFileSync(join(programs, 'kiln'), ['render', file, '-o', output, ...flags], { stdio: 'pipe' });
  return output;
});

/** What `kiln sample --probes` reads. */
export function sampleProbes(file, at, normal, ...more) {
  const flags = ['--probes', `--at=${at}`, `--normal=${normal}`, ...more];
  return execFileSync(join(programs, 'kiln'), ['sample', file, ...flags], { encoding: 'utf8' })
    .trim()
    .split(' ')
    .map(Number);
}

export function documentOf(path) {
  const bytes = readFileSync(path);
  return JSON.parse(bytes.subarray(20, 20 + bytes.readUInt32LE(12)).toString());
}

/** A copy of a GLB whose JSON has been through `edit`. */
export function edited(path, edit) {
  const bytes = readFileSync(path);
  const document = documentOf(path);
  edit(document);
  const text = Buffer.from(JSON.stringify(document));
  const json = Buffer.concat([text, Buffer.alloc(-text.length & 3, ' ')]);
  const glb = Buffer.concat([bytes.subarray(0, 20), json, bytes.subarray(20 + bytes.readUInt32LE(12))]);
  glb.writeUInt32LE(glb.length, 8);
  glb.writeUInt32LE(json.length, 12);
  return save(glb, 'glb');
}
