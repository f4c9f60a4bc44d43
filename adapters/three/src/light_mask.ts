// three.js lights every material with every light. This keeps baked lights off lightmapped materials, while they still
// light whatever else is in the scene.
import {
  type Camera,
  Color,
  DirectionalLight,
  type Light,
  Matrix4,
  PointLight,
  ShaderChunk,
  SpotLight,
  Vector3,
  type WebGLProgramParametersWithUniforms,
} from 'three';

/** What the renderer has put in a light's uniform, in view space. */
interface LightUniform {
  color: Color;
  position?: Vector3;
  direction?: Vector3;
}

const KINDS = [
  { name: 'Point', uniform: 'pointLights', count: 'NUM_POINT_LIGHTS', type: PointLight },
  { name: 'Spot', uniform: 'spotLights', count: 'NUM_SPOT_LIGHTS', type: SpotLight },
  { name: 'Directional', uniform: 'directionalLights', count: 'NUM_DIR_LIGHTS', type: DirectionalLight },
];

// What the shader is told of each light. A mixed light's code is FIRST_CHANNEL plus its channel of the shadow mask.
const BAKED = 0;
const LIVE = 1;
const FIRST_CHANNEL = 2;
const WEIGHT = `
float kilnWeight( float code, vec4 mask ) { return code < ${FIRST_CHANNEL}.0 ? code : mask[ int( code ) - ${FIRST_CHANNEL} ]; }
`;

const place = new Vector3();
const target = new Vector3();
const colour = new Color();

function findUniform(light: Light, viewFromWorld: Matrix4, uniforms: LightUniform[], weights: number[]): number {
  place.setFromMatrixPosition(light.matrixWorld);
  if (light instanceof DirectionalLight) {
    place.sub(target.setFromMatrixPosition(light.target.matrixWorld)).transformDirection(viewFromWorld);
  } else {
    place.applyMatrix4(viewFromWorld);
  }
  colour.copy(light.color).multiplyScalar(light.intensity);
  const isThere = (at?: Vector3): boolean => at !== undefined && at.distanceToSquared(place) < 1e-10;
  return uniforms.findIndex(
    (u, i) => weights[i] === LIVE && u.color.equals(colour) && isThere(u.position ?? u.direction),
  );
}

export class LightMask {
  private viewFromWorld = new Matrix4();

  private readonly codes: [Light, number][];

  constructor(bakedLights: readonly Light[], maskChannels: Map<Light, number>) {
    this.codes = bakedLights.map((light) => [light, BAKED]);
    for (const [light, channel] of maskChannels) this.codes.push([light, FIRST_CHANNEL + channel]);
  }

  /** To be called before each draw. */
  setCamera(camera: Camera): void {
    this.viewFromWorld = camera.matrixWorldInverse;
  }

  /** Multiplies a baked light by 0, and a mixed one by its channel of `kilnMask`, which the caller declares. */
  patch(shader: WebGLProgramParametersWithUniforms): void {
    let declarations = WEIGHT;
    let loops = ShaderChunk.lights_fragment_begin;
    for (const kind of KINDS) {
      const weights = `kiln${kind.name}Weights`;
      declarations += `#if ${kind.count} > 0\nuniform float ${weights}[ ${kind.count} ];\n#endif\n`;
      loops = loops.replace(
        new RegExp(`get${kind.name}LightInfo\\(.*\\);`),
        `$& directLight.color *= kilnWeight( ${weights}[ i ], kilnMask );`,
      );
      const lights = this.codes.filter(([light]) => light instanceof kind.type);
      const weigh = (): number[] => this.weigh(lights, (shader.uniforms[kind.uniform]?.value ?? []) as LightUniform[]);
      // The renderer orders lights as it likes, so they are recognised by their values at the moment of upload.
      shader.uniforms[weights] = {
        get value(): number[] {
          return weigh();
        },
      };
    }
    shader.fragmentShader = declarations + shader.fragmentShader.replace('#include <lights_fragment_begin>', loops);
  }

  private weigh(codes: [Light, number][], uniforms: LightUniform[]): number[] {
    const weights = uniforms.map(() => LIVE);
    for (const [light, code] of codes) {
      const index = light.visible ? findUniform(light, this.viewFromWorld, uniforms, weights) : -1;
      if (index >= 0) weights[index] = code;
    }
    return weights;
  }
}
