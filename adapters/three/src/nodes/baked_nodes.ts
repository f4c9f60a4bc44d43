// The nodes of one shader that read baked light.
import {
  cameraWorldMatrix,
  clearcoatNormalView,
  clearcoatRoughness,
  faceDirection,
  float,
  normalView,
  normalViewGeometry,
  positionViewDirection,
  positionWorld,
  roughness,
  specularColor,
  specularF90,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import { TSL as ALL, type MeshPhysicalMaterial, type Node, type NodeBuilder } from 'three/webgpu';
import { type Binding, bindingOf, featuresOf } from '../binding.js';
import { type LightmapNodes, lightmapNodes } from './lightmap.js';
import { Program } from './program.js';

const built = new WeakMap<NodeBuilder, BakedNodes>();

const inWorld = (direction: Node<'vec3'>): Node => cameraWorldMatrix.mul(vec4(direction, 0)).xyz;

export class BakedNodes {
  readonly program: Program;
  readonly lightmap?: LightmapNodes;
  readonly isStandard: boolean;
  readonly hasCoat: boolean;
  private readonly isFlat: boolean;

  /** Undefined if the material that is being built has no baked light. */
  static of(builder: NodeBuilder): BakedNodes | undefined {
    const binding = bindingOf(builder.material!);
    if (binding && !built.has(builder))
      built.set(builder, new BakedNodes(builder.material as MeshPhysicalMaterial, binding));
    return built.get(builder);
  }

  private constructor(
    material: MeshPhysicalMaterial,
    readonly binding: Binding,
  ) {
    const { surface, level, perInstance = false } = binding;
    const features = featuresOf(material, binding);
    this.isStandard = features.kilnIsGlossy === true;
    this.hasCoat = features.kilnHasCoat === true;
    this.isFlat = material.flatShading;
    if (surface.features.kilnHasPage) this.lightmap = lightmapNodes(material, perInstance);
    this.program = new Program(features, { placed: level, surface }, (draw, drawn) => {
      // A material whose lightmap is taken away keeps its shader until it is rebuilt.
      const own = bindingOf(drawn);
      const { level, surface } = own ?? binding;
      const placed = level.around(draw.object).prepare(draw, surface);
      if (own) this.lightmap?.follow(drawn);
      // A change of roughness does not usually need a new shader, so the user will not have asked for one.
      if (own && featuresOf(drawn, own).kilnIsMatte !== features.kilnIsMatte) drawn.needsUpdate = true;
      return { placed, surface };
    });
  }

  /** A KilnShading: see shaders/surface.glsl. With `isGlossy`, the material's specular values must have been set up. */
  shading(isGlossy: boolean): Node {
    const { lightmap } = this;
    // Older releases blend a metal's colour in place.
    const f0 = (Reflect.get(ALL, 'specularColorBlended') as Node | undefined) ?? specularColor;
    return this.program.call(
      'kilnShade',
      'KilnShading',
      positionWorld,
      inWorld(this.isFlat ? normalViewGeometry.mul(faceDirection) : normalViewGeometry),
      inWorld(normalView),
      inWorld(positionViewDirection),
      ...(lightmap ? [lightmap.uv, lightmap.lux, lightmap.intensity] : [vec2(0), vec3(0), float(0)]),
      ...(isGlossy ? [roughness, f0, specularF90] : [float(1), vec3(0), float(0)]),
      ...(isGlossy && this.hasCoat ? [inWorld(clearcoatNormalView), clearcoatRoughness] : [vec3(0, 0, 1), float(1)]),
    );
  }
}
