export const SIDE = 256;
export const HALF_METRES = 4;

const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

export const linearFromSrgb = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);

export function valuesAt(points, picture, decode) {
  const copy = new OffscreenCanvas(SIDE, SIDE).getContext('2d', { willReadFrequently: true });
  copy.drawImage(picture, 0, 0);
  // Points lie on pixel corners, so the mean of the four pixels round one is the value there.
  return points.map((point) => {
    const [x, y] = point.map((metres) => Math.round(((metres / HALF_METRES + 1) * SIDE) / 2) - 1);
    const { data } = copy.getImageData(x, y, 2, 2);
    return [0, 1, 2].map((c) => [0, 4, 8, 12].reduce((sum, pixel) => sum + decode(data[pixel + c] / 255), 0) / 4);
  });
}

export const download = async (url) => new Uint8Array(await (await fetch(url)).arrayBuffer());

/** Counts the GPU objects that the page has made and not freed, whatever the engine believes. */
export function trackGpuObjects() {
  const alive = { Texture: new Set(), Buffer: new Set(), Renderbuffer: new Set(), Framebuffer: new Set() };
  const after = (owner, name, then) => {
    const usual = owner[name];
    owner[name] = function (...parameters) {
      const result = usual.apply(this, parameters);
      then(result ?? parameters[0] ?? this);
      return result;
    };
  };
  for (const [kind, set] of Object.entries(alive)) {
    after(WebGL2RenderingContext.prototype, `create${kind}`, (made) => set.add(made));
    after(WebGL2RenderingContext.prototype, `delete${kind}`, (freed) => set.delete(freed));
    if (!window[`GPU${kind}`]) continue;
    after(GPUDevice.prototype, `create${kind}`, (made) => set.add(made));
    after(window[`GPU${kind}`].prototype, 'destroy', (freed) => set.delete(freed));
  }
  return () => Object.fromEntries(Object.entries(alive).map(([kind, set]) => [kind, set.size]));
}

export async function loseAndRestore(canvas) {
  const extension = canvas.getContext('webgl2').getExtension('WEBGL_lose_context');
  const next = (name) =>
    new Promise((resume) => canvas.addEventListener(name, () => setTimeout(resume), { once: true }));
  extension.loseContext();
  await next('webglcontextlost');
  extension.restoreContext();
  await next('webglcontextrestored');
}

/** Sets a level's clock, and its wind with the gusts of `kiln render`, and returns a function that puts its first fire out, if the options ask for that. */
export function setUpEffects({ effects } = {}, { seconds = 0, wind = [0, 0, 0], snuffFor }) {
  if (!effects) return () => {};
  window.heard = [];
  Object.assign(effects, { seconds, wind: { metresPerSecond: wind, gust: 0.6 } });
  effects.onFire = ({ name }, event) => window.heard.push(`${name} ${event}`);
  return () => {
    if (!snuffFor) return;
    effects.fires[0].snuff();
    effects.seconds += snuffFor;
  };
}

/**
 * Makes a page answer the tests. `draw` renders a GLB from above onto a canvas, with -Z at the top, and `decode` turns that
 * canvas's values back to linear ones. `unload` frees the last level that was drawn.
 */
export function serve({ draw, decode, unload }) {
  const countGpuObjects = trackGpuObjects();
  window.measure = async ({ url, points, ...options }) => {
    unload();
    const canvas = await draw(await download(url), options);
    return valuesAt(points, canvas, (value) => decode(value) / options.exposure);
  };
  window.measurePng = async ({ png, points }) =>
    valuesAt(points, await createImageBitmap(new Blob([bytesOf(png)])), linearFromSrgb);
  window.countOverLoads = async (url, loads) => {
    const [glb, counts] = [await download(url), []];
    unload();
    // This one stays, so that the shaders are compiled only once.
    await draw(glb.slice(), { exposure: 1 });
    for (let load = 0; load < loads; load++) {
      await draw(glb.slice(), { exposure: 1, sameScene: true });
      unload();
      counts.push(countGpuObjects());
    }
    return [counts[4], counts.at(-1)];
  };
}
