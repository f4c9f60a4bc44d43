// React Three Fiber. It imports the code for whichever renderer the canvas has.
import { type ThreeElements, useFrame, useLoader, useThree } from '@react-three/fiber';
import { type ReactNode, use, useEffect, useImperativeHandle, useLayoutEffect, useMemo, useRef, type Ref } from 'react';
import type { Group, Object3D, WebGLRenderer } from 'three';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { bindGuests } from './binding.js';
import { lightingOf, type SceneLighting, type Weight, type Wind } from './common.js';
import { PlacedLevel } from './placed_level.js';
import { backgroundOf } from './sky.js';

export * from './common.js';

/** What `useGLTF` and `useLoader` take, to set a loader up. */
export type ExtendLoader = (loader: { register(plugin: never): unknown }) => void;

export type BakedLevelProps = Omit<ThreeElements['group'], 'ref'> & {
  /** The weights of light groups, by name. Those that are left out are at 1. */
  groups?: Record<string, Weight>;
  /** It bends flames. */
  wind?: Wind;
  /** For the renderer. The default is the file's own, and false leaves the renderer's alone. */
  exposure?: number | false;
  /** Shows the sky that it was baked under, as the scene's background. */
  sky?: boolean;
  lightingRef?: Ref<SceneLighting>;
  /** They stand in the level's axes, and its probes light them. */
  children?: ReactNode;
} & ({ url: string; gltf?: undefined } | { gltf: { scene: Object3D }; url?: undefined });

const extenders: Partial<Record<'nodes' | 'webgl', Promise<ExtendLoader>>> = {};
const mounted = new WeakMap<Object3D, number>();
const decoders = new WeakMap<WebGLRenderer, { draco: DRACOLoader; basis: KTX2Loader }>();

// These have loaders of their own, since useLoader shares one of each class among all its callers.
class WebGlLevelLoader extends GLTFLoader {}
class NodeLevelLoader extends GLTFLoader {}

/** For drei: `useGLTF(url, true, true, useKilnLoader())`. It suspends while the adapter is imported. */
export function useKilnLoader(): ExtendLoader {
  const kind = 'isWebGPURenderer' in useThree((state) => state.gl) ? 'nodes' : 'webgl';
  extenders[kind] ??= (kind === 'nodes' ? import('./webgpu.js') : import('./index.js')).then(({ kilnLighting }) => {
    const plugin = kilnLighting();
    return (loader) => void loader.register(plugin as never);
  });
  return use(extenders[kind]);
}

/** Loads a baked file with Suspense, and keeps it in `useLoader`'s cache. */
export function useBakedGltf(url: string): GLTF {
  const [extend, gl] = [useKilnLoader(), useThree((state) => state.gl)];
  return useLoader('isWebGPURenderer' in gl ? NodeLevelLoader : WebGlLevelLoader, url, (loader) => {
    const own = decoders.get(gl) ?? { draco: new DRACOLoader(), basis: new KTX2Loader().detectSupport(gl) };
    decoders.set(gl, own);
    extend(loader.setDRACOLoader(own.draco).setKTX2Loader(own.basis));
  });
}

// Each has a clone, so that one file can stand in several places with different weights.
function Level({
  gltf,
  groups,
  wind,
  exposure,
  sky,
  lightingRef,
  children,
  ...props
}: BakedLevelProps & { url?: undefined }): ReactNode {
  const { scene } = gltf;
  const [root, lighting] = useMemo(() => {
    const copy = clone(scene);
    const own = lightingOf(copy);
    if (!own) throw new Error('Kiln: the file is not baked, or was loaded without useKilnLoader');
    return [copy, own] as const;
  }, [scene]);
  const [gl, invalidate] = [useThree((state) => state.gl), useThree((state) => state.invalidate)];
  useImperativeHandle(lightingRef, () => lighting, [lighting]);

  useLayoutEffect(() => {
    for (const [name, group] of lighting.groups) group.set(groups?.[name] ?? 1);
    lighting.effects.wind = wind ?? { metresPerSecond: [0, 0, 0], gust: 0 };
    invalidate();
  }, [lighting, groups, wind, invalidate]);

  const world = useThree((state) => state.scene);
  useLayoutEffect(() => {
    if (!sky) return;
    const { background, backgroundIntensity } = world;
    const own = backgroundOf(lighting.sky);
    Object.assign(world, own);
    return () => {
      Object.assign(world, { background, backgroundIntensity });
      own.background.dispose();
    };
  }, [sky, world, lighting]);

  const names = Object.keys(groups ?? {})
    .filter((name) => !lighting.groups.has(name))
    .join(', ');
  useEffect(() => {
    if (names) console.warn(`Kiln: the level has no light group named ${names}`);
  }, [names]);

  // At each frame, since a child may gain a mesh at any time without this being rendered again.
  const guests = useRef<Group>(null);
  useFrame(() => {
    if (exposure !== false) gl.toneMappingExposure = exposure ?? lighting.exposure;
    if (guests.current) bindGuests(guests.current, PlacedLevel.at(root)!);
  });

  useEffect(() => {
    mounted.set(scene, (mounted.get(scene) ?? 0) + 1);
    return () => {
      mounted.set(scene, mounted.get(scene)! - 1);
      lighting.dispose();
      if (mounted.get(scene) === 0) lightingOf(scene)?.dispose();
    };
  }, [scene, lighting]);

  return (
    <group {...props}>
      <primitive object={root}>
        <group ref={guests}>{children}</group>
      </primitive>
    </group>
  );
}

function LoadedLevel({ url, ...props }: BakedLevelProps & { url: string }): ReactNode {
  return <Level {...props} gltf={useBakedGltf(url)} />;
}

/** A baked level, from a `url` or from a `gltf` that was loaded with `useKilnLoader`. Unmounting frees its textures. */
export function BakedLevel(props: BakedLevelProps): ReactNode {
  return props.url === undefined ? <Level {...props} /> : <LoadedLevel {...props} />;
}
