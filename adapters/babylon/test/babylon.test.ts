import { after, describe } from 'node:test';
import { fileURLToPath } from 'node:url';
import { openEngine } from '../../testing/engine.js';
import { showsReflections } from '../../testing/reflections.js';
import { showsBakedLight } from '../../testing/suite.js';

const engine = await openEngine(fileURLToPath(new URL('page.ts', import.meta.url)));

describe('Babylon.js', () => {
  after(engine.close);
  showsBakedLight(engine);
  showsReflections(engine, { hasGroups: false, variants: [{}, { leftHanded: true }, { clone: true }] });
});
