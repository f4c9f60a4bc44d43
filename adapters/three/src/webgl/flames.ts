import { type Material, MeshBasicMaterial } from 'three';
import { FLAME_ATTRIBUTE } from '../../../shared/effects/flame_mesh.js';
import type { Prepare } from '../backend.js';
import { type Current, linkInto } from './program.js';

const VARYINGS = 'varying vec4 vPlace, vGlow, vShape, vMoment;';

const VERTEX = `
#include <common>
#include <logdepthbuf_pars_vertex>
attribute vec4 ${FLAME_ATTRIBUTE};
${VARYINGS}
void main() {
  KilnPlacedFlame flame = kilnPlaceFlame( ${FLAME_ATTRIBUTE} );
  vPlace = flame.place;
  vGlow = flame.glow;
  vShape = flame.shape;
  vMoment = flame.moment;
  gl_Position = projectionMatrix * modelViewMatrix * vec4( flame.position, 1.0 );
  #include <logdepthbuf_vertex>
}`;

const FRAGMENT = `
#include <logdepthbuf_pars_fragment>
${VARYINGS}
void main() {
  #include <logdepthbuf_fragment>
  gl_FragColor = kilnFlameNits( vPlace, vGlow, vShape, vMoment );
  #include <tonemapping_fragment>
  #include <colorspace_fragment>
  #ifdef TONE_MAPPING
    gl_FragColor = kilnScreened( gl_FragColor );
  #endif
}`;

// Not a ShaderMaterial, since programs that go through a level's meshes expect each to have a colour.
export function flameMaterial(prepare: Prepare): Material {
  const material = new MeshBasicMaterial();
  const current: Current = {};
  material.onBeforeCompile = (shader) =>
    linkInto(Object.assign(shader, { vertexShader: VERTEX, fragmentShader: FRAGMENT }), {}, current);
  material.onBeforeRender = (renderer, scene, camera, _geometry, object) => {
    current.placed = prepare({ renderer, scene, camera, object });
  };
  return material;
}
