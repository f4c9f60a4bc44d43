type HookName = 'onBeforeCompile' | 'onBeforeRender';

/** A material or an object has room for one hook of each name. This adds a second, which stays whatever is assigned later. */
export function runAfterHook<Owner, Name extends HookName & keyof Owner>(
  owner: Owner,
  name: Name,
  added: Owner[Name],
): void {
  type Hook = (...parameters: unknown[]) => void;
  let both: Hook;
  const set = (hook: Hook): void => {
    both = (...parameters) => {
      hook.apply(owner, parameters);
      (added as Hook)(...parameters);
    };
    // three.js tells shaders apart by the text of onBeforeCompile.
    both.toString = () => hook.toString();
  };
  set(owner[name] as Hook);
  Object.defineProperty(owner, name, { configurable: true, get: () => both, set });
}
