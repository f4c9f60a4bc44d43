export const SIDE = 256;
export const HALF_METRES = 4;

/**
 * Makes a page answer `measure`. `draw` renders a GLB from above onto a canvas, with -Z at the top, and `decode` turns
 * that canvas's values back to linear ones.
 */
export function serve(draw, decode) {
  window.measure = async ({ glb, points, ...options }) => {
    const canvas = await draw(
      Uint8Array.from(atob(glb), (letter) => letter.charCodeAt(0)),
      options,
    );
    const copy = new OffscreenCanvas(SIDE, SIDE).getContext('2d', { willReadFrequently: true });
    copy.drawImage(canvas, 0, 0);
    // Points lie on pixel corners, so the mean of the four pixels round one is the value there.
    return points.map((point) => {
      const [x, y] = point.map((metres) => Math.round(((metres / HALF_METRES + 1) * SIDE) / 2) - 1);
      const { data } = copy.getImageData(x, y, 2, 2);
      const channel = (c) => [0, 4, 8, 12].reduce((sum, pixel) => sum + decode(data[pixel + c] / 255), 0) / 4;
      return [0, 1, 2].map((c) => channel(c) / options.exposure);
    });
  };
}
