import type { GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import type { Options } from '../../shared/pages.js';
import { NODES } from './nodes/backend.js';
import { KilnPlugin } from './plugin.js';

export * from './common.js';
export { bakedLux } from './nodes/shading.js';

/** `loader.register(kilnLighting())` makes a GLTFLoader show baked light, in a WebGPURenderer. */
export function kilnLighting(options: Options = {}): (parser: GLTFParser) => GLTFLoaderPlugin {
  return (parser) => new KilnPlugin(parser, NODES, options);
}
