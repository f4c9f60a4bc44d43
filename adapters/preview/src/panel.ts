// The page's controls. Whatever comes from a file or the URL is only ever set as text.
import type { BakedFile } from './baked_file.js';
import type { Picked } from './viewer.js';

export const element = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;

export const describe = (problem: unknown): string => (problem instanceof Error ? problem.message : String(problem));

export class Panel {
  readonly engine = element<HTMLSelectElement>('engine');
  readonly view = element<HTMLSelectElement>('view');
  readonly page = element<HTMLSelectElement>('page');
  readonly move = element<HTMLSelectElement>('move');
  readonly stops = element<HTMLInputElement>('exposure');
  /** The percentage of the picture, from the right, that shows the file without its bake. */
  readonly unbaked = element<HTMLInputElement>('unbaked');
  readonly chooser = element<HTMLInputElement>('file');
  private sliders = new Map<string, HTMLInputElement>();

  get weights(): Map<string, number> {
    return new Map([...this.sliders].map(([name, slider]) => [name, slider.valueAsNumber]));
  }

  setState(state: 'loading' | 'ready' | 'failed', message = ''): void {
    element('message').textContent = message;
    document.body.dataset.state = state;
  }

  /** With `again`, the controls keep their values. */
  showFile(name: string, { lighting: { pages, groups } }: BakedFile, again: boolean): void {
    const side = pages[0]?.texture.width;
    element('title').textContent = document.title = name;
    element('facts').textContent = side
      ? `${pages.length} ${pages.length === 1 ? 'page' : 'pages'} of ${side} × ${side}`
      : 'Probes alone';
    const chosen = again ? this.page.selectedIndex : 0;
    this.page.replaceChildren(
      ...pages.map((_, index) => new Option(String(index), undefined, false, index === chosen)),
    );

    const before = again ? this.weights : undefined;
    const sliderFor = (group: string): HTMLInputElement =>
      Object.assign(document.createElement('input'), {
        type: 'range',
        max: 2,
        step: 0.01,
        value: before?.get(group) ?? 1,
      });
    this.sliders = new Map([...groups.keys()].map((group) => [group, sliderFor(group)]));
    element('groups').replaceChildren(
      ...[...this.sliders].map(([group, slider]) => {
        const label = document.createElement('label');
        label.append(group, slider);
        return label;
      }),
    );
  }

  showPicked(hit: Picked | undefined): void {
    const place = hit?.position.toArray().map((metres) => metres.toFixed(2));
    const lux = hit?.lux.toLocaleString('en', { maximumSignificantDigits: 3 });
    element('picked').textContent = hit ? `${hit.name}, at ${place?.join(',')}: ${lux} lux` : 'Nothing is there.';
  }
}
