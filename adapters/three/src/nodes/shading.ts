// Puts Kiln's light into node materials. The renderer copies a plain material's members onto a node material of its
// own, so the same overrides serve for both.
import {
  diffuseColor,
  faceDirection,
  float,
  Fn,
  instanceIndex,
  metalness,
  normalGeometry,
  normalViewGeometry,
  positionGeometry,
  positionView,
  positionViewDirection,
  specularColor,
  varying,
  vec3,
  vec4,
} from 'three/tsl';
import {
  BackSide,
  DoubleSide,
  LightingNode,
  type Light,
  type Material,
  type Node,
  type NodeBuilder,
} from 'three/webgpu';
import { holdsBakedLight } from '../../../shared/baked_file.js';
import { keyOf } from '../../../shared/linker.js';
import { bindingOf, featuresOf, type Lightmappable } from '../binding.js';
import { codeOfLight } from '../marks.js';
import { BakedNodes } from './baked_nodes.js';
import { member } from './program.js';

type Vector = Node<'vec3'>;

/** The variables that a lighting model works on. Older releases have `iblIrradiance`. */
interface Context {
  irradiance: Vector;
  iblIrradiance?: Vector;
  irradianceLightMap?: Vector;
  radiance: Vector;
  ambientOcclusion: Node<'float'>;
  ao?: Node<'float'>;
  reflectedLight: Record<'directSpecular' | 'indirectSpecular' | 'indirectDiffuse', Vector>;
}

interface Model {
  direct(input: { lightColor: Vector; lightNode: { light?: Light } }, builder: NodeBuilder): void;
  indirect(builder: NodeBuilder): void;
  sheenSpecularIndirect?: Vector | null;
  clearcoatRadiance?: Vector | null;
  clearcoatSpecularDirect?: Vector | null;
}

/** The steps of NodeMaterial that are overridden. */
interface Steps {
  setupNormal(builder: NodeBuilder): Vector;
  setupLightMap(builder: NodeBuilder): Node | null;
  setupLightingModel(builder: NodeBuilder): Model | undefined;
  setupDiffuseColor(builder: NodeBuilder): void;
  setupOutput(builder: NodeBuilder, output: Node): Node;
}

class NoLight extends LightingNode {}

const hooked = new WeakSet<Material>();
const pieces = new WeakMap<NodeBuilder, Node[]>();

// The bake holds the sky, so ambient light and the environment must not add to it. A lightmap holds its own occlusion,
// so an occlusion texture darkens only reflections there.
function addBakedLight(nodes: BakedNodes, context: Context, model: Model): void {
  const { surface } = nodes.binding;
  const shading = nodes.shading(nodes.isStandard);
  const part = (name: string): Vector => member(shading, name, 'vec3');
  if (nodes.isStandard) {
    if (surface.features.kilnHasReflections) context.radiance.assign(part('reflectedNits'));
    if (surface.features.kilnHasReflections) model.clearcoatRadiance?.assign(part('coatNits'));
    context.radiance.mulAssign(member(shading, 'occlusion', 'float'));
    context.reflectedLight.directSpecular.addAssign(part('highlightNits'));
    model.clearcoatSpecularDirect?.addAssign(part('coatHighlightNits'));
  }
  if (!holdsBakedLight(surface)) return void context.irradiance.addAssign(part('lux'));
  const occlusion = context.ambientOcclusion.div(context.ao?.max(1e-4) ?? 1);
  for (const each of [context.irradiance, context.iblIrradiance]) each?.assign(vec3(0));
  const diffuse = (nodes.isStandard && context.iblIrradiance) || context.irradiance;
  diffuse.assign(nodes.lightmap ? part('lux') : part('lux').mul(occlusion));
  context.radiance.mulAssign(occlusion);
  context.ambientOcclusion.assign(context.ao ?? 1);
}

// Older releases give gloss and sheen their share only of `iblIrradiance`, so the baked light has gone there. They also
// take it for the light that a specular lobe scatters many times, which is `radiance`, so that is worked out again.
// The diffuse light's share is that of a non-metal.
function reflectTwice({ iblIrradiance, radiance, reflectedLight }: Context, model: Model, indirect: () => void): void {
  const [f0, given] = [specularColor as Node as Vector, vec3().toVar()];
  given.assign(f0);
  f0.assign(metalness.greaterThan(0).select(given.min(0.04), given));
  indirect();
  f0.assign(given);
  const kept = [reflectedLight.indirectDiffuse, model.sheenSpecularIndirect].filter((each) => !!each);
  const values = kept.map(() => vec3().toVar());
  kept.forEach((each, i) => values[i]!.assign(each));
  for (const each of [reflectedLight.indirectSpecular, model.clearcoatRadiance]) each?.assign(vec3(0));
  iblIrradiance?.assign(radiance.mul(Math.PI));
  indirect();
  kept.forEach((each, i) => each.assign(values[i]!));
}

function withBakedLight(model: Model, nodes: BakedNodes, isUnlit: boolean): Model {
  const { program, lightmap, binding } = nodes;
  const [direct, indirect] = [model.direct.bind(model), model.indirect.bind(model)];
  let mask: Node | undefined;
  model.direct = (input, builder) => {
    const { light } = input.lightNode;
    const code = light && holdsBakedLight(binding.surface) ? codeOfLight(light, binding.level.source.id) : 1;
    if (code === 0) return;
    if (code === 1 || !lightmap) return direct(input, builder);
    mask ??= program.call('kilnShadowMask', 'vec4', lightmap.uv).toVar();
    const share = program.call('kilnLightWeight', 'float', float(code), mask);
    direct({ ...input, lightColor: input.lightColor.mul(share) }, builder);
  };
  model.indirect = (builder) => {
    const context = builder.context as Context;
    if (!isUnlit) addBakedLight(nodes, context, model);
    else if (lightmap) {
      const light = program.call('kilnPageLight', 'KilnBakedLight', lightmap.uv, lightmap.lux, lightmap.intensity);
      context.irradianceLightMap = member(light, 'lux', 'vec3').div(Math.PI);
      context.ambientOcclusion.assign(context.ao ?? 1);
    }
    if (context.iblIrradiance && nodes.isStandard && holdsBakedLight(binding.surface))
      reflectTwice(context, model, () => indirect(builder));
    else indirect(builder);
  };
  return model;
}

function overrides(own: Partial<Steps>): Steps {
  const usual = (self: Steps): Steps =>
    Object.assign(Object.create(Object.getPrototypeOf(self) as object) as Steps, own);
  return {
    setupNormal(builder) {
      const [normal, nodes] = [usual(this).setupNormal.call(this, builder), BakedNodes.of(builder)];
      if (!nodes?.isStandard || !nodes.binding.surface.features.kilnHasReflections) return normal;
      const { side, flatShading } = builder.material as Material & { flatShading?: boolean };
      const turn = flatShading ? 1 : side === DoubleSide ? faceDirection : side === BackSide ? -1 : 1;
      const seen = normalViewGeometry.mul(turn);
      return normal.mul(nodes.program.call('kilnFacing', 'float', positionView, positionViewDirection, seen));
    },
    // Without one, a scene that has no lights would skip the lighting model.
    setupLightMap(builder) {
      return BakedNodes.of(builder) ? new NoLight() : usual(this).setupLightMap.call(this, builder);
    },
    setupLightingModel(builder) {
      const [model, nodes] = [usual(this).setupLightingModel.call(this, builder), BakedNodes.of(builder)];
      return model && nodes ? withBakedLight(model, nodes, 'isMeshBasicNodeMaterial' in this) : model;
    },
    setupDiffuseColor(builder) {
      usual(this).setupDiffuseColor.call(this, builder);
      const nodes = BakedNodes.of(builder);
      if (!nodes?.binding.surface.glitter) return;
      const normal = builder.geometry?.hasAttribute('normal') ? varying(normalGeometry) : vec3(0);
      const piece = [diffuseColor.rgb.toVar(), varying(vec4(positionGeometry, float(instanceIndex))), normal];
      pieces.set(builder, piece);
      diffuseColor.assign(vec4(nodes.program.call('kilnWithFlecks', 'vec3', ...piece), diffuseColor.a));
    },
    setupOutput(builder, output) {
      const piece = pieces.get(builder);
      const sparkling = piece && BakedNodes.of(builder)?.program.call('kilnWithSparkles', 'vec4', output, ...piece);
      return usual(this).setupOutput.call(this, builder, sparkling ?? output);
    },
  };
}

export function shade(material: Material): void {
  if (hooked.has(material)) return;
  hooked.add(material);
  const own = Object.fromEntries(Object.entries(material).filter(([name]) => name.startsWith('setup')));
  const usualKey = material.customProgramCacheKey.bind(material);
  const customProgramCacheKey = (): string => {
    const binding = bindingOf(material);
    const { surface, level, perInstance } = binding ?? {};
    const { lightMap } = material as Lightmappable;
    const page = [lightMap?.channel, lightMap?.type, lightMap?.colorSpace, perInstance];
    return String([
      usualKey(),
      binding && keyOf(featuresOf(material, binding)),
      !surface?.glitter,
      level?.source.id,
      page,
    ]);
  };
  // A material that holds no node has its uniforms uploaded only when its own values change.
  Object.assign(material, overrides(own), { customProgramCacheKey, kilnNode: float(0) });
}

/**
 * The baked irradiance at the fragment, in lux, for a material that has been through `copyLighting` or `probes.light`.
 * In any other it is 0. A matte surface shows its colour times this, over pi.
 */
export function bakedLux(): Node<'vec3'> {
  return Fn((builder) => {
    const nodes = BakedNodes.of(builder);
    return nodes ? member(nodes.shading(false), 'lux', 'vec3') : vec3(0);
  })();
}
