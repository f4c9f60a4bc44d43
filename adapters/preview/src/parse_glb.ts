import { LoadingManager, type WebGLRenderer } from 'three';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';

export async function parseGlb(
  bytes: ArrayBuffer,
  renderer: WebGLRenderer,
  plugin?: Parameters<GLTFLoader['register']>[0],
): Promise<GLTF> {
  // A baked file holds all that it needs, so one that names another address is not followed there.
  const embeddedOnly = new LoadingManager().setURLModifier((url) => (/^(blob|data):/.test(url) ? url : 'data:,'));
  const { MeshoptDecoder } = await import('three/addons/libs/meshopt_decoder.module.js');
  const [basis, draco] = [new KTX2Loader().detectSupport(renderer), new DRACOLoader()];
  const loader = new GLTFLoader(embeddedOnly).setKTX2Loader(basis).setDRACOLoader(draco);
  try {
    return await (plugin ? loader.register(plugin) : loader).setMeshoptDecoder(MeshoptDecoder).parseAsync(bytes, '');
  } finally {
    basis.dispose();
    draco.dispose();
  }
}
