// Emscripten writes kiln.js and kiln.wasm beside this.
declare const start: unknown;
export default start;
