import type { BakeOptions, Settings, Sun } from 'kiln-bake';
import { element } from '../../preview/src/panel.js';

const input = (id: string): HTMLInputElement => element(id);
const radians = (id: string): number => (input(id).valueAsNumber * Math.PI) / 180;

/** Shows only the controls that apply. */
export function showApplicable(): void {
  element('sun-settings').hidden = !input('sun').value;
  input('lux').disabled = !input('sun').value;
  for (const kind of ['even', 'picture']) element(`${kind}-settings`).hidden = input('sky').value !== kind;
  input('nits').disabled = input('sky').value !== 'even';
  input('picture').required = input('sky').value === 'picture';
}

function sun(): Sun {
  const [round, up] = [radians('azimuth'), radians('elevation')];
  return {
    towards: [Math.sin(round) * Math.cos(up), Math.sin(up), -Math.cos(round) * Math.cos(up)],
    lux: input('lux').valueAsNumber,
  };
}

export function readSettings(): BakeOptions {
  const skies: Record<string, BakeOptions['sky']> = {
    daylight: 'daylight',
    even: input('nits').valueAsNumber,
    picture: input('picture').files?.[0],
  };
  return {
    sun: input('sun').value ? sun() : undefined,
    sky: skies[input('sky').value],
    quality: input('quality').value as Settings['quality'],
    compress: input('compress').checked,
  };
}
