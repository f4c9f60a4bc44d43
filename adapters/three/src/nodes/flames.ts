import { attribute, cameraProjectionMatrix, Fn, modelViewMatrix, varyingProperty, vec4 } from 'three/tsl';
import { type Material, MeshBasicNodeMaterial, type NodeBuilder } from 'three/webgpu';
import { FLAME_ATTRIBUTE } from '../../../shared/effects/flame_mesh.js';
import type { Prepare } from '../backend.js';
import type { PlacedLevel } from '../placed_level.js';
import { member, Program } from './program.js';

const VARYINGS = ['place', 'glow', 'shape', 'moment'];

export function flameMaterial(prepare: Prepare, placed: PlacedLevel): Material {
  const programs = new WeakMap<NodeBuilder, Program>();
  const programOf = (builder: NodeBuilder): Program => {
    if (!programs.has(builder))
      programs.set(builder, new Program({}, { placed }, (draw) => ({ placed: prepare(draw) })));
    return programs.get(builder)!;
  };
  const varyings = VARYINGS.map((name) => varyingProperty('vec4', `kilnFlame_${name}`));
  // Not a positionNode, which shadow passes would run too.
  const vertexNode = Fn((builder) => {
    const flame = programOf(builder).call('kilnPlaceFlame', 'KilnPlacedFlame', attribute(FLAME_ATTRIBUTE, 'vec4'));
    for (const [i, name] of VARYINGS.entries()) varyings[i]!.assign(member(flame, name, 'vec4'));
    return cameraProjectionMatrix.mul(modelViewMatrix.mul(vec4(member(flame, 'position', 'vec3'), 1)));
  })();
  const fragmentNode = Fn((builder) => programOf(builder).call('kilnFlameNits', 'vec4', ...varyings))();
  return Object.assign(new MeshBasicNodeMaterial(), { vertexNode, fragmentNode });
}
