import {
  registerGLTFExtension,
  unregisterGLTFExtension,
} from '@babylonjs/loaders/glTF/2.0/glTFLoaderExtensionRegistry.js';
import { KILN_LIGHTING } from '../../shared/format.js';
import type { Options } from '../../shared/pages.js';
import { KilnExtension } from './extension.js';

export type { Options } from '../../shared/pages.js';
export { lightingOf, type SceneLighting } from './extension.js';

/** Makes Babylon.js's glTF loader show baked light. Calling it again replaces the options. */
export function registerKilnLighting(options: Options = {}): void {
  unregisterGLTFExtension(KILN_LIGHTING);
  // Not as a glTF extension, which would be switched off for a file that has only MOZ_lightmap.
  registerGLTFExtension(KILN_LIGHTING, false, (loader) => new KilnExtension(loader, options));
}
