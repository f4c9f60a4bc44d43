// Light groups. Each has a layer of every page, which the shader adds up, and a part of every probe.

import {
  Color,
  DataArrayTexture,
  type Light,
  LinearFilter,
  type Material,
  RGBFormat,
  ShaderChunk,
  type Texture,
  UnsignedInt5999Type,
  type WebGLProgramParametersWithUniforms,
} from 'three';
import type { StoredImage } from '../../shared/format.js';
import { loadImage } from '../../shared/images.js';
import type { Engine } from '../../shared/pages.js';

export interface LightGroup {
  /** Multiplies the group's baked light, its lights and its emission. It begins at 1. */
  set(weight: number | Color): void;
}

export interface GroupLayers {
  texture: DataArrayTexture;
  /** What makes each layer's texels lux. */
  scales: number[];
}

/** Throws if they are damaged. */
export async function loadGroupLayers(
  engine: Engine<Texture>,
  stored: StoredImage[],
  side: number,
): Promise<GroupLayers> {
  const texels = new Uint32Array(side * side * stored.length);
  for (const [layer, group] of stored.entries()) {
    const image = await loadImage(engine, group, 'hdr');
    if (image.width !== side || image.height !== side) throw new Error('a group is not the size of its page');
    texels.set(image.texels, layer * side * side);
  }
  const texture = new DataArrayTexture(texels, side, side, stored.length);
  texture.format = RGBFormat;
  texture.type = UnsignedInt5999Type;
  texture.minFilter = texture.magFilter = LinearFilter;
  texture.needsUpdate = true;
  return { texture, scales: stored.map(({ scale }) => scale) };
}

/** The weights of one file's groups, and all that follows them. */
export class Groups {
  /** In the file's order. */
  readonly weights: Color[];
  private readonly followers: (() => void)[] = [];

  constructor(private readonly names: string[]) {
    this.weights = names.map(() => new Color(1, 1, 1));
  }

  byName(): Map<string, LightGroup> {
    const groups = new Map<string, LightGroup>();
    for (const [i, weight] of this.weights.entries()) {
      const set = (to: number | Color): void => {
        if (typeof to === 'number') weight.setScalar(to);
        else weight.copy(to);
        for (const follow of this.followers) follow();
      };
      if (this.names[i]) groups.set(this.names[i], { set });
    }
    return groups;
  }

  /** `follow` is called whenever a weight has been set. */
  onChange(follow: () => void): void {
    this.followers.push(follow);
  }

  weighLight(light: Light, name: string | undefined): void {
    this.weighColour(light.color, light.color.clone(), name);
  }

  /** `whole` is its emission at a weight of 1. */
  weighEmission({ emissive, userData }: Material & { emissive?: Color }, whole: Color): void {
    if (emissive) this.weighColour(emissive, whole, userData.kiln_group);
  }

  /** Makes a shader read `layers` in place of its lightmap, whose texels times `pageLux` are irradiance. */
  patch(shader: WebGLProgramParametersWithUniforms, layers: GroupLayers, pageLux: number): void {
    const count = this.weights.length;
    shader.uniforms.kilnGroups = { value: layers.texture };
    shader.uniforms.kilnGroupWeights = { value: this.weights };
    shader.uniforms.kilnGroupScales = { value: layers.scales.map((scale) => scale / pageLux) };
    const reader = `
uniform highp sampler2DArray kilnGroups;
uniform vec3 kilnGroupWeights[ ${count} ];
uniform float kilnGroupScales[ ${count} ];

vec4 kilnReadGroups( vec2 uv ) {
  vec3 sum = vec3( 0.0 );
  for ( int i = 0; i < ${count}; i ++ )
    sum += textureLod( kilnGroups, vec3( uv, i ), 0.0 ).rgb * kilnGroupScales[ i ] * kilnGroupWeights[ i ];
  return vec4( sum, 1.0 );
}
`;
    shader.fragmentShader = (reader + shader.fragmentShader)
      .replace('#include <lights_fragment_maps>', ShaderChunk.lights_fragment_maps)
      .replace(/texture2D\( lightMap, vLightMapUv \)/g, 'kilnReadGroups( vLightMapUv )');
  }

  private weighColour(colour: Color, whole: Color, name: unknown): void {
    const weight = this.weights[this.names.findIndex((each) => each === name)];
    if (!weight) return;
    const follow = (): void => void colour.copy(whole).multiply(weight);
    follow();
    this.onChange(follow);
  }
}
