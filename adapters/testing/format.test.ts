// Baked files against the Khronos validator and Kiln's own schema.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { it } from 'node:test';
import { bake, documentOf, folder, matte, programs, tiles, withColouredInstances } from './scenes.js';
import { assertValid } from './validity.js';

const demo = join(folder, 'cloister.glb');
const small = '--size 160 --probe-spacing 5';
execFileSync(join(programs, 'kiln-demo-scene'), [folder]);

for (const flags of [
  `${small} --sun 0,1,0:2 --sky 1 --bounces 2 --directional --contact-occlusion 0.5`,
  '--texels-per-metre 2 --max-page 64 --probe-spacing 0',
  `${small} --share-meshes --reference`,
  '--size 256 --probe-spacing 5 --compress --directional --gpu-pages both --sky daylight',
]) {
  it(`the demo is valid, and again when rebaked: ${flags}`, async () => {
    const baked = bake(demo, flags);
    await assertValid(baked);
    await assertValid(bake(baked, small));
  });
}

it('the demo is valid when unlit', () =>
  assertValid(bake(demo, '--size 160 --quality draft --unlit'), { baked: false }));

it('variants, pointers and instances stay valid where materials are cloned', async () => {
  const document = withColouredInstances(tiles({ materials: [matte(), matte([1, 0, 0])] }));
  document.meshes.pop();
  const variants = { mappings: [{ material: 1, variants: [0] }] };
  document.meshes[0].primitives[0].extensions = { KHR_materials_variants: variants };
  document.extensions = { KHR_materials_variants: { variants: [{ name: 'red' }] } };
  // Two of the instances' numbers, 0 and 1, serve as both times and values.
  const keys = { bufferView: 1, byteOffset: 36, componentType: 5126, type: 'SCALAR', count: 2, min: [0], max: [1] };
  const output = document.accessors.push(keys, keys) - 1;
  const pointer = '/materials/1/pbrMetallicRoughness/roughnessFactor';
  const target = { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } };
  document.animations = [{ samplers: [{ input: output - 1, output }], channels: [{ sampler: 0, target }] }];
  document.extensionsUsed.push('KHR_animation_pointer', 'KHR_materials_variants');

  const baked = bake(document, '--texels-per-metre 5 --max-page 16 --probe-spacing 0');
  assert.equal(documentOf(baked).animations[0].channels.length, 2);
  await assertValid(baked);
  await assertValid(bake(baked, '--probe-spacing 0'));
});
