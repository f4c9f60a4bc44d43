import type { GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import type { Options } from '../../shared/pages.js';
import { KilnPlugin } from './plugin.js';

export type { Options } from '../../shared/pages.js';
export type { LightGroup } from './groups.js';
export { copyLighting } from './material.js';
export { lightingOf, type SceneLighting } from './plugin.js';

/** `loader.register(kilnLighting())` makes a GLTFLoader show baked light. */
export function kilnLighting(options: Options = {}): (parser: GLTFParser) => GLTFLoaderPlugin {
  return (parser) => new KilnPlugin(parser, options);
}
