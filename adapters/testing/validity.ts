// The Khronos validator, and Kiln's own schema.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import validator from 'gltf-validator';
import { documentOf } from './scenes.js';

const schema = JSON.parse(readFileSync(new URL('../../schema/KILN_lighting.schema.json', import.meta.url), 'utf8'));
// Here alone, a member that the schema does not name is an error, so that the schema cannot fall behind.
const closed = JSON.parse(JSON.stringify(schema), (_, value) =>
  value?.properties ? { ...value, additionalProperties: false } : value,
);
const ajv = new Ajv().addSchema(closed, 'kiln');

export async function assertValid(path, { baked = true } = {}) {
  const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(path)));
  assert.deepEqual(
    issues.messages.filter((message) => message.severity < 2),
    [],
  );
  if (!baked) return;
  const document = documentOf(path);
  const { animations = [], materials, meshes, nodes } = document;
  const holders = {
    animator: animations.flatMap((animation) => animation.channels),
    material: materials,
    mesh: meshes,
    node: nodes,
    primitive: meshes.flatMap((mesh) => mesh.primitives),
  };
  assert.ok(ajv.validate('kiln', document.extensions.KILN_lighting), ajv.errorsText());
  for (const [kind, objects] of Object.entries(holders)) {
    for (const extension of objects.map((object) => object.extensions?.KILN_lighting).filter(Boolean)) {
      assert.ok(ajv.validate(`kiln#/definitions/${kind}`, extension), `${kind}: ${ajv.errorsText()}`);
    }
  }
}
