const POLL_MILLISECONDS = 500;

async function versionOf(url: string): Promise<string | null> {
  const response = await fetch(url, { method: 'HEAD', cache: 'no-store' }).catch(() => undefined);
  return response?.ok ? (response.headers.get('ETag') ?? response.headers.get('Last-Modified')) : null;
}

/** Calls `load` at once, and again each time that the file changes, until `stop` is aborted. */
export async function watch(url: string, stop: AbortSignal, load: () => Promise<void>): Promise<void> {
  let shown = await versionOf(url);
  await load();
  for (;;) {
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
    const version = await versionOf(url);
    if (stop.aborted) return;
    if (version === null || version === shown) continue;
    shown = version;
    await load();
  }
}
