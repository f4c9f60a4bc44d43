import { parseArgs } from 'node:util';
import { run } from './run.js';
import { servePreview } from './server.js';

run('preview', async () => {
  const { values, positionals } = parseArgs({
    options: { port: { type: 'string', default: '4173' } },
    allowPositionals: true,
  });
  if (positionals.length !== 1 || !positionals[0]) throw new Error('usage: ./dev preview FILE [--port N]');
  const served = await servePreview(positionals[0], Number(values.port));
  console.log(`Open ${served.url({ watch: '1' })}\nCtrl-C stops it.`);
});
