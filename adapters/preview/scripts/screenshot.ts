import { statSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { launchChromium } from './chromium.js';
import { run } from './run.js';
import { servePreview } from './server.js';

const USAGE = `usage: ./dev screenshot FILE [-o OUT.png] [--eye=X,Y,Z --target=X,Y,Z]... [--view scene|light|texels|reflections|atlas]...
                        [--size WxH] [--fov DEGREES] [--exposure FACTOR] [--time SECONDS]
                        [--engine three|three-webgpu|babylon|babylon-webgpu]`;

const one = { type: 'string' } as const;
const several = { type: 'string', multiple: true } as const;

function isSameFile(...paths: [string, string]): boolean {
  const [a, b] = paths.map((path) => statSync(path, { throwIfNoEntry: false, bigint: true }));
  return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
}

run('screenshot', async () => {
  const { values, positionals } = parseArgs({
    options: {
      output: { ...one, short: 'o' },
      eye: several,
      target: several,
      view: several,
      size: one,
      fov: one,
      exposure: one,
      engine: one,
      time: one,
    },
    allowPositionals: true,
  });
  const {
    output = 'screenshot.png',
    eye: eyes = [undefined],
    target: targets = [],
    view: views = ['scene'],
    size = '1280x720',
    fov,
    exposure,
    engine,
    time = '0',
  } = values;
  const [width, height] = size.split('x').map(Number);
  if (positionals.length !== 1 || !positionals[0] || !width || !height) throw new Error(USAGE);
  const shots = eyes.flatMap((eye, i) =>
    views.map((view) => ({ eye, target: targets[i], view, fov, exposure, engine, time, panel: '0' })),
  );

  const paths = shots.map((_, i) => (shots.length === 1 ? output : output.replace(/(\.\w+)?$/, `-${i + 1}$&`)));
  for (const path of paths) if (isSameFile(path, positionals[0])) throw new Error(`'${path}' is the file to be shown`);

  const served = await servePreview(positionals[0]);
  try {
    const browser = await launchChromium(engine?.endsWith('webgpu') ?? false);
    try {
      const page = await browser.newPage({ viewport: { width, height } });
      page.setDefaultTimeout(300_000);
      for (const [index, shot] of shots.entries()) {
        const given = Object.entries(shot).filter((entry): entry is [string, string] => entry[1] !== undefined);
        await page.goto(served.url(Object.fromEntries(given)));
        await page.waitForSelector('[data-state=ready], [data-state=failed]');
        const problem = await page.textContent('#message');
        if (problem) throw new Error(problem);
        const path = paths[index];
        await page.screenshot({ path });
        console.log(path);
      }
    } finally {
      await browser.close();
    }
  } finally {
    await served.close();
  }
});
