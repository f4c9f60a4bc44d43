import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  plugins: [
    {
      // Only a browser without WebAssembly would ask for it.
      name: 'leave out the Draco decoder in JavaScript',
      generateBundle(_options, bundle) {
        for (const name of Object.keys(bundle)) if (/\/draco_decoder-.*\.js$/.test(name)) delete bundle[name];
      },
    },
  ],
  build: { target: 'es2022', chunkSizeWarningLimit: 4000, assetsInlineLimit: 0, reportCompressedSize: false },
});
