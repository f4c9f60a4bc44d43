import { OrbitControls } from '@react-three/drei';
import { Canvas, useFrame } from '@react-three/fiber';
import { BakedLevel } from 'kiln-three/react';
import { type ReactNode, StrictMode, Suspense, useRef, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { type Mesh, NeutralToneMapping } from 'three';

// As a child of the level, it is lit by the probes wherever it goes.
function Ball(): ReactNode {
  const ball = useRef<Mesh>(null);
  useFrame(({ clock: { elapsedTime } }) => {
    ball.current?.position.set(2 * Math.cos(elapsedTime / 2), 1.2, 2 * Math.sin(elapsedTime / 2));
  });
  return (
    <mesh ref={ball}>
      <sphereGeometry args={[0.3]} />
      <meshStandardMaterial roughness={0.4} />
    </mesh>
  );
}

function App(): ReactNode {
  const [fire, setFire] = useState(1);
  return (
    <>
      <Canvas camera={{ position: [2.3, 1.2, 4.3], fov: 60 }} gl={{ toneMapping: NeutralToneMapping }}>
        <Suspense>
          <BakedLevel url="level.glb" groups={{ fire }} sky>
            <Ball />
          </BakedLevel>
        </Suspense>
        <OrbitControls target={[0.5, 1.6, 0]} />
      </Canvas>
      <label>
        Fire{' '}
        <input type="range" max={1} step={0.01} value={fire} onChange={({ target }) => setFire(target.valueAsNumber)} />
      </label>
    </>
  );
}

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
