// What both renderers' entry points export.
export type { FireEvent, FireKind, Wind } from '../../shared/effects/fire.js';
export type { Effects, Fire } from '../../shared/effects/fire_system.js';
export type { LightGroup, Weight } from '../../shared/groups.js';
export type { Options } from '../../shared/pages.js';
export { copyLighting } from './binding.js';
export { lightingOf, type SceneLighting } from './scene_lighting.js';
