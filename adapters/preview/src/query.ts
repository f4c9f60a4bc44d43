// What the page's URL, and the site that serves it, ask for.

export const query = new URLSearchParams(location.search);

export interface Source {
  file: string;
  name: string;
  watch: boolean;
}

/** Throws if it is given, and is not that many numbers. */
export function numbersInQuery(name: string, count: number): number[] | undefined {
  const numbers = query.get(name)?.split(',').map(parseFloat);
  if (numbers && (numbers.length !== count || !numbers.every(Number.isFinite))) {
    throw new Error(`"${name}" must be ${count === 1 ? 'a number' : 'X,Y,Z'}.`);
  }
  return numbers;
}

/** Throws if it is not one of the options. */
export function chooseFromQuery(select: HTMLSelectElement): void {
  select.value = query.get(select.id) ?? select.options[0]!.value;
  if (!select.value)
    throw new Error(`"${select.id}" must be one of ${[...select.options].map(({ value }) => value).join(', ')}.`);
}

/** `kiln preview` puts kiln-preview.json beside the page. Undefined if there is no file to begin with. */
export async function findSource(): Promise<Source | undefined> {
  const given = query.get('file');
  const site = given
    ? { file: given, name: given, watch: false }
    : await fetch('kiln-preview.json')
        .then((response) => response.json() as Promise<Source>)
        .catch(() => undefined);
  if (!site) return undefined;
  const watch = query.has('watch') ? query.get('watch') === '1' : site.watch;
  return { file: site.file, name: query.get('name') ?? site.name, watch };
}

export async function download(url: string): Promise<ArrayBuffer> {
  const response = await fetch(url);
  // That is how `kiln preview` says what is wrong with the file.
  if (response.status === 422) throw new Error(await response.text());
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.arrayBuffer();
}
