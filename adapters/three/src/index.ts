import type { GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import type { Options } from '../../shared/pages.js';
import { WEBGL } from './webgl/backend.js';
import { KilnPlugin } from './plugin.js';

export * from './common.js';

/** `loader.register(kilnLighting())` makes a GLTFLoader show baked light, in a WebGLRenderer. */
export function kilnLighting(options: Options = {}): (parser: GLTFParser) => GLTFLoaderPlugin {
  return (parser) => new KilnPlugin(parser, WEBGL, options);
}
