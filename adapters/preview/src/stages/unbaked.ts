// The file as three.js shows it without Kiln: by its own lights, with no shadows, under an even light from the sky.
import { AmbientLight, DirectionalLight, type Light, NeutralToneMapping, Scene, WebGLRenderer } from 'three';
import { lightingOf, type Triple } from '../../../shared/format.js';
import { parseGlb } from '../parse_glb.js';
import { fit, type OpenStage, showSky } from './stage.js';

// three.js cannot compile a shader with a few hundred.
const MOST_LIGHTS = 32;

export const openUnbaked: OpenStage = async (canvas, { bytes, document, lighting: { sky } }) => {
  const renderer = new WebGLRenderer({ canvas, antialias: true });
  renderer.toneMapping = NeutralToneMapping;
  const scene = new Scene().add((await parseGlb(bytes, renderer)).scene);
  const lights = scene.getObjectsByProperty('isLight', true) as Light[];
  for (const light of lights.sort((a, b) => b.intensity - a.intensity).slice(MOST_LIGHTS)) light.layers.disableAll();
  const { suns = [] } = (lightingOf(document) ?? {}) as { suns?: { towards: Triple; lux: Triple }[] };
  for (const { towards, lux } of suns) {
    const sun = new DirectionalLight();
    sun.color.fromArray(lux);
    sun.position.fromArray(towards);
    scene.add(sun);
  }
  showSky(scene, sky);
  if (sky.picture) Object.assign(scene, { environment: sky.picture, environmentIntensity: sky.radiance.g });
  else scene.add(new AmbientLight(sky.radiance, Math.PI));
  return {
    draw(frame) {
      fit(renderer, frame);
      renderer.toneMappingExposure = frame.exposure;
      renderer.render(scene, frame.camera);
      return true;
    },
    dispose: () => renderer.forceContextLoss(),
  };
};
