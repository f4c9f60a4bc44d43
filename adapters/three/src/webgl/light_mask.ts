// three.js lights every material with every light. This keeps baked lights off materials that hold them already, and
// shadows mixed lights by their masks.
import {
  Color,
  type DirectionalLight,
  type Light,
  type Matrix4,
  ShaderChunk,
  Vector3,
  type WebGLProgramParametersWithUniforms,
} from 'three';
import { codeOfLight } from '../marks.js';
import type { Current } from './program.js';

/** What the renderer has put in a light's uniform, in view space. */
interface LightUniform {
  color: Color;
  position?: Vector3;
  direction?: Vector3;
}

const KINDS = [
  { name: 'Point', uniform: 'pointLights', count: 'NUM_POINT_LIGHTS' },
  { name: 'Spot', uniform: 'spotLights', count: 'NUM_SPOT_LIGHTS' },
  { name: 'Directional', uniform: 'directionalLights', count: 'NUM_DIR_LIGHTS' },
];

const LIVE = 1;

const [place, target, colour] = [new Vector3(), new Vector3(), new Color()];

function findUniform(light: Light, viewFromWorld: Matrix4, uniforms: LightUniform[], codes: number[]): number {
  place.setFromMatrixPosition(light.matrixWorld);
  if ('isDirectionalLight' in light) {
    target.setFromMatrixPosition((light as DirectionalLight).target.matrixWorld);
    place.sub(target).transformDirection(viewFromWorld);
  } else {
    place.applyMatrix4(viewFromWorld);
  }
  colour.copy(light.color).multiplyScalar(light.intensity);
  const isThere = (at?: Vector3): boolean => at !== undefined && at.distanceToSquared(place) < 1e-10;
  return uniforms.findIndex(
    (u, i) => codes[i] === LIVE && u.color.equals(colour) && isThere(u.position ?? u.direction),
  );
}

// The renderer orders lights as it likes, so they are recognised by their values at the moment of upload.
function codesOf(kind: string, uniforms: LightUniform[], { placed, camera }: Current): number[] {
  const codes = uniforms.map(() => LIVE);
  if (!placed || !camera) return codes;
  for (const light of placed.survey?.lights ?? []) {
    if (light.type !== `${kind}Light` || !light.layers.test(camera.layers)) continue;
    const index = findUniform(light, camera.matrixWorldInverse, uniforms, codes);
    if (index >= 0) codes[index] = codeOfLight(light, placed.source.id);
  }
  return codes;
}

export function maskLights(shader: WebGLProgramParametersWithUniforms, current: Current, hasPage: boolean): void {
  let declarations = '';
  let loops = `vec4 kilnMask = ${hasPage ? 'kilnShadowMask( vLightMapUv )' : 'vec4( 1 )'};\n`;
  loops += ShaderChunk.lights_fragment_begin;
  for (const { name, uniform, count } of KINDS) {
    const codes = `kiln${name}Codes`;
    declarations += `#if ${count} > 0\nuniform float ${codes}[ ${count} ];\n#endif\n`;
    loops = loops.replace(
      new RegExp(`get${name}LightInfo\\(.*\\);`),
      `$& directLight.color *= kilnLightWeight( ${codes}[ i ], kilnMask );`,
    );
    shader.uniforms[codes] = {
      get value(): number[] {
        return codesOf(name, (shader.uniforms[uniform]?.value ?? []) as LightUniform[], current);
      },
    };
  }
  shader.fragmentShader = declarations + shader.fragmentShader.replace('#include <lights_fragment_begin>', loops);
}
