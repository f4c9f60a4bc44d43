import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import { AppendSceneAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { SceneLoaderFlags } from '@babylonjs/core/Loading/sceneLoaderFlags.js';
import { ImageProcessingConfiguration } from '@babylonjs/core/Materials/imageProcessingConfiguration.js';
import { Quaternion, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { DracoDecoder } from '@babylonjs/core/Meshes/Compression/dracoDecoder.js';
import { MeshoptCompression } from '@babylonjs/core/Meshes/Compression/meshoptCompression.js';
import { Tools } from '@babylonjs/core/Misc/tools.js';
import { Scene } from '@babylonjs/core/scene.js';
import '@babylonjs/loaders/glTF/2.0/index.js';
import { lightingOf, registerKilnLighting } from 'kiln-babylon';
import meshoptUrl from '../../../node_modules/meshoptimizer/meshopt_decoder.cjs?url';
import wasmBinaryUrl from 'three/addons/libs/draco/gltf/draco_decoder.wasm?url';
import wasmUrl from 'three/addons/libs/draco/gltf/draco_wasm_wrapper.js?url';
import { applyFrame, type OpenStage } from './stage.js';

// Babylon.js would download these from its makers' server, and the page needs no internet.
function useOwnDecoders(): void {
  Tools.CDNBaseUrl = new URL('.', location.href).href;
  MeshoptCompression.Configuration.decoder.url = meshoptUrl;
  DracoDecoder.DefaultConfiguration = { wasmUrl, wasmBinaryUrl };
}

async function engineFor(canvas: HTMLCanvasElement, onWebGpu: boolean): Promise<AbstractEngine> {
  if (!onWebGpu) return new Engine(canvas, true);
  if (!(await WebGPUEngine.IsSupportedAsync)) throw new Error('This browser has no WebGPU.');
  return WebGPUEngine.CreateAsync(canvas, { antialias: true, enableAllFeatures: true, setMaximumLimits: true });
}

/** Its canvas is clear where the sky shows. */
export function openBabylon(onWebGpu: boolean): OpenStage {
  return async (canvas, { bytes, document }) => {
    if (document.extensionsUsed?.includes('KHR_texture_basisu'))
      throw new Error("This page lacks Babylon.js's transcoder for Basis Universal textures.");
    useOwnDecoders();
    registerKilnLighting();
    SceneLoaderFlags.ShowLoadingScreen = false;
    const engine = await engineFor(canvas, onWebGpu);
    const scene = Object.assign(new Scene(engine), { useRightHandedSystem: true });
    scene.clearColor.set(0, 0, 0, 0);
    const camera = Object.assign(new FreeCamera('eye', Vector3.Zero(), scene), {
      rotationQuaternion: new Quaternion(),
    });
    const processing = scene.imageProcessingConfiguration;
    processing.toneMappingEnabled = true;
    processing.toneMappingType = ImageProcessingConfiguration.TONEMAPPING_KHR_PBR_NEUTRAL;
    const gltf = { animationStartMode: 0, preprocessUrlAsync: () => Promise.resolve('data:,') };
    await AppendSceneAsync(new Uint8Array(bytes.slice(0)), scene, { pluginExtension: '.glb', pluginOptions: { gltf } });
    const lighting = lightingOf(scene)!;
    return {
      draw(frame) {
        const { position, quaternion, fov, near, far } = frame.camera;
        applyFrame(lighting, frame);
        processing.exposure = frame.exposure;
        camera.position.copyFromFloats(...position.toArray());
        camera.rotationQuaternion.fromArray(quaternion.toArray());
        Object.assign(camera, { fov: Tools.ToRadians(fov), minZ: near, maxZ: far });
        engine.setSize(frame.width * window.devicePixelRatio, frame.height * window.devicePixelRatio);
        const isReady = scene.isReady(false);
        engine.beginFrame();
        scene.render();
        engine.endFrame();
        return isReady && engine.areAllEffectsReady();
      },
      dispose: () => engine.dispose(),
    };
  };
}
