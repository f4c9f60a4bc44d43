// Reads the tags of fire and glitter. The bake has checked them, so one that is wrong here counts as absent.
import { type Document, lightingOf, type Tagged } from '../format.js';
import { clamp, type FireKind, PRESETS } from './fire.js';
import { type Glitter, GLITTER_NUMBERS } from './glitter.js';

export interface FireSite {
  node: number;
  name: string;
  kind: FireKind;
  /** Among the baked fires. Undefined if it is live. */
  number?: number;
}

function extrasOf({ extras }: Tagged): Record<string, unknown> {
  return typeof extras === 'object' && extras ? (extras as Record<string, unknown>) : {};
}

/** `*` stands for any text, and `?` for one character. After a mismatch it is enough to go back to the last star. */
function matches(text: string, glob: string): boolean {
  const [name, pattern] = [[...text], [...glob]];
  let [n, p, star, resume] = [0, 0, -1, 0];
  while (n < name.length) {
    if (pattern[p] === '*') [star, resume] = [++p, n];
    else if (pattern[p] === '?' || pattern[p] === name[n]) [n, p] = [n + 1, p + 1];
    else if (star >= 0) [n, p] = [++resume, star];
    else return false;
  }
  return pattern.slice(p).every((letter) => letter === '*');
}

/** The rules that a settings file gave come after the object's own extras. */
export function tagOf(document: Document, object: Tagged, key: string): unknown {
  const rules = (lightingOf(document)?.tags ?? []).filter(
    (rule) => key in rule && matches(object.name ?? '', rule.match),
  );
  return (rules.at(-1) ?? extrasOf(object))[key];
}

export function readFires(document: Document): FireSite[] {
  const baked = new Map(lightingOf(document)?.fires?.map(({ node, kind }, number) => [node, { kind, number }]));
  return (document.nodes ?? []).flatMap((definition, node) => {
    const { kind: given = tagOf(document, definition, 'kiln_fire'), number } = baked.get(node) ?? {};
    const kind = typeof given === 'string' ? given.toLowerCase() : '';
    return Object.hasOwn(PRESETS, kind) ? [{ node, name: definition.name ?? '', kind: kind as FireKind, number }] : [];
  });
}

export function readGlitter(material: Tagged): Glitter | undefined {
  const extras = extrasOf(material);
  const { kiln_glitter: tag, kiln_glitter_random: random = true } = extras;
  if (tag !== true && !(typeof tag === 'number' && tag > 0)) return undefined;
  const numbers = Object.entries(GLITTER_NUMBERS).map(([name, [usual, least, most]]) => {
    const key = `kiln_glitter_${name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`)}`;
    const given = name === 'scale' && tag !== true ? tag : extras[key];
    return [name, typeof given === 'number' ? clamp(given, least, most) : usual];
  });
  return { ...Object.fromEntries(numbers), random: Boolean(random) } as Glitter;
}
