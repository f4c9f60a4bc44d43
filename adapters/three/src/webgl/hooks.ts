type HookName = 'onBeforeCompile' | 'onBeforeRender';
type Hook = (...parameters: unknown[]) => void;

/** The user's own part of each pair, for when a hook is copied from one material to another. */
const usersOwn = new WeakMap<Hook, Hook>();

/** A material or an object has room for one hook of each name. This adds a second, which stays whatever is assigned later. */
export function runAfterHook<Owner, Name extends HookName & keyof Owner>(
  owner: Owner,
  name: Name,
  added: Owner[Name],
): void {
  let both: Hook;
  const set = (given: Hook): void => {
    const hook = usersOwn.get(given) ?? given;
    both = (...parameters) => {
      hook.apply(owner, parameters);
      (added as Hook)(...parameters);
    };
    // three.js tells shaders apart by the text of onBeforeCompile.
    both.toString = () => hook.toString();
    usersOwn.set(both, hook);
  };
  set(owner[name] as Hook);
  Object.defineProperty(owner, name, { configurable: true, get: () => both, set });
}
