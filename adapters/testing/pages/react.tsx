import { Clone, useGLTF } from '@react-three/drei';
import { Canvas, useThree } from '@react-three/fiber';
import { BakedLevel, useKilnLoader } from 'kiln-three/react';
import { StrictMode, Suspense, useEffect, useLayoutEffect } from 'react';
import { createRoot } from 'react-dom/client';
import { LinearToneMapping } from 'three';
import { WebGPURenderer } from 'three/webgpu';
import { HALF_METRES as H, linearFromSrgb, SIDE, trackGpuObjects, valuesAt } from './measure.js';

window.countGpuObjects = trackGpuObjects();
const holder = document.body.appendChild(document.createElement('div'));
holder.style.cssText = `width: ${SIDE}px; height: ${SIDE}px`;
const root = createRoot(holder);
const camera = { position: [0, 50, 0], rotation: [-Math.PI / 2, 0, 0], zoom: SIDE / 2 / H, near: 1, far: 100 };
// Strict mode asks twice.
let nodeRenderer;
const gl =
  location.search === '?webgpu'
    ? ({ canvas }) => (nodeRenderer ??= new WebGPURenderer({ canvas, alpha: false }).init())
    : { alpha: false };

function Guest() {
  return (
    <mesh position={[0, 0.4, 2]} rotation-x={-Math.PI / 2}>
      <planeGeometry />
      <meshLambertMaterial />
    </mesh>
  );
}

function ThroughDrei({ url, way, ...props }) {
  const gltf = useGLTF(url, false, true, useKilnLoader());
  return way === 'clone' ? (
    <Clone object={gltf.scene} position-x={props['position-x']} />
  ) : (
    <BakedLevel gltf={gltf} {...props} />
  );
}

function Shown({ onShown }) {
  const get = useThree((state) => state.get);
  useLayoutEffect(() => void Object.assign(get().gl, { toneMapping: LinearToneMapping, toneMappingExposure: 1 }));
  useEffect(() => void onShown(get));
  return null;
}

/** Each level has an `x`, and may have `groups`, an `exposure`, a `guest` and a `way` of loading through drei. */
window.measure = async ({ url, points, levels }) => {
  const get = await new Promise((onShown) =>
    root.render(
      <StrictMode>
        <Canvas orthographic camera={camera} gl={gl} dpr={1} frameloop="never">
          <Suspense>
            {levels.map(({ x, guest, way, exposure = false, groups, sky }, i) => {
              const Level = way ? ThroughDrei : BakedLevel;
              return (
                <Level
                  key={`${i}${way}`}
                  {...{ url, groups, sky, exposure: exposure === 'metered' ? undefined : exposure }}
                  {...(way && { way })}
                  position-x={x}
                >
                  {guest && <Guest />}
                </Level>
              );
            })}
            <Shown onShown={onShown} />
          </Suspense>
        </Canvas>
      </StrictMode>,
    ),
  );
  for (let frame = 0; frame < 3; frame++) {
    await new Promise(requestAnimationFrame);
    get().gl.toneMapping = LinearToneMapping;
    get().advance(0);
  }
  return valuesAt(points, get().gl.domElement, linearFromSrgb);
};
