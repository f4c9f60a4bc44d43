import * as kiln from 'kiln-three';
import { WebGLRenderer } from 'three';
import { serveThree } from './three.js';

// Each keeps one channel of the colour. The second calls the hook that was there before it.
const HOOKS = {
  replacing: () => (shader) => {
    shader.fragmentShader = shader.fragmentShader.replace('#include <color_fragment>', 'diffuseColor.gb *= 0.0;');
  },
  chaining: (earlier) => (shader, renderer) => {
    earlier(shader, renderer);
    shader.fragmentShader = shader.fragmentShader.replace('#include <color_fragment>', 'diffuseColor.rb *= 0.0;');
  },
};

await serveThree(
  () => new WebGLRenderer({ preserveDrawingBuffer: true }),
  kiln,
  (material, { hook }) => {
    if (hook) material.onBeforeCompile = HOOKS[hook](material.onBeforeCompile);
  },
);
