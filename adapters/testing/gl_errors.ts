// WebGL reports an error only to those who ask, and draws nothing.
import type { Page } from 'playwright-core';

// As text, since tsx rewrites functions in ways that the page cannot follow.
const RECORD_CONTEXTS = `{
  const contexts = new Set();
  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    const { getContext } = prototype;
    prototype.getContext = function (kind, ...more) {
      const context = getContext.call(this, kind, ...more);
      if (context && kind.includes('webgl')) contexts.add(context);
      return context;
    };
  }
  const errorsOf = (gl, code = gl.getError()) => (code ? [code, ...errorsOf(gl)] : []);
  window.takeGlErrors = () => [...contexts].filter((gl) => !gl.isContextLost()).flatMap((gl) => errorsOf(gl));
}`;

/** Call before the page is opened. Returns a function that throws if WebGL has raised an error since its last call. */
export async function watchForGlErrors(page: Page): Promise<() => Promise<void>> {
  const messages: string[] = [];
  // These tell of errors that an engine has asked for, and so cleared.
  page.on('console', (message) => {
    if (/GL_INVALID|GL_OUT_OF_MEMORY|WebGL: [A-Z_]+:/.test(message.text())) messages.push(message.text());
  });
  await page.addInitScript(RECORD_CONTEXTS);
  return async () => {
    const codes = await page.evaluate<number[]>('takeGlErrors()');
    const errors = [...codes.map((code) => `GL error 0x${code.toString(16)}`), ...messages.splice(0)];
    if (errors.length > 0) throw new Error(errors.join('\n'));
  };
}
