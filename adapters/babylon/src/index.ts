import { RegisterClass } from '@babylonjs/core/Misc/typeStore.js';
import {
  registerGLTFExtension,
  unregisterGLTFExtension,
} from '@babylonjs/loaders/glTF/2.0/glTFLoaderExtensionRegistry.js';
import { KILN_LIGHTING } from '../../shared/format.js';
import type { Options } from '../../shared/pages.js';
import { KilnExtension } from './extension.js';
import { KilnSurfacePlugin, PLUGIN_NAME } from './material_plugin.js';

export type { FireEvent, FireKind, Wind } from '../../shared/effects/fire.js';
export type { Effects, Fire } from '../../shared/effects/fire_system.js';
export type { LightGroup, Weight } from '../../shared/groups.js';
export type { Options } from '../../shared/pages.js';
export { lightingOf, type SceneLighting } from './scene_lighting.js';

/** Makes Babylon.js's glTF loader show baked light. Calling it again replaces the options. */
export function registerKilnLighting(options: Options = {}): void {
  // So that a material's clone gets the plugin too.
  RegisterClass(`BABYLON.${PLUGIN_NAME}`, KilnSurfacePlugin);
  unregisterGLTFExtension(KILN_LIGHTING);
  // Not as a glTF extension, which would be switched off for a file that has only MOZ_lightmap.
  registerGLTFExtension(KILN_LIGHTING, false, (loader) => new KilnExtension(loader, options));
}
