import { attribute, texture, uniform, uv, varying } from 'three/tsl';
import { type Material, type Node, Vector4 } from 'three/webgpu';
import { INSTANCE_RECTANGLE } from '../../../shared/format.js';
import type { Lightmappable } from '../binding.js';

export interface LightmapNodes {
  uv: Node<'vec2'>;
  lux: Node<'vec3'>;
  intensity: Node<'float'>;
  /** Makes them read the lightmap of the material that is being drawn. */
  follow(material: Material): void;
}

/** three.js's own would sample outside a triangle, at a multisampled pixel on its edge, and knows no rectangles. */
export function lightmapNodes({ lightMap }: Lightmappable, perInstance: boolean): LightmapNodes {
  const [intensity, own] = [uniform(1), uniform(new Vector4())];
  const rectangle = perInstance ? attribute<'vec4'>(INSTANCE_RECTANGLE, 'vec4') : own;
  const at = varying(uv(lightMap!.channel).mul(rectangle.zw).add(rectangle.xy));
  at.setInterpolation('perspective', 'centroid');
  const texel = texture(lightMap!, at);
  return {
    uv: at,
    lux: texel.rgb.mul(intensity),
    intensity,
    follow(material) {
      const { lightMap, lightMapIntensity } = material as Lightmappable;
      texel.value = lightMap!;
      intensity.value = lightMapIntensity;
      own.value.set(...lightMap!.offset.toArray(), ...lightMap!.repeat.toArray());
    },
  };
}
