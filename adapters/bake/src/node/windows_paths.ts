// The WebAssembly program knows only POSIX paths. On Windows it calls C:\a "/C:/a", and \\host\share "/UNC:/host/share".
import type { FileSystem } from '../module.js';

export const toPosix = (path: string): string =>
  path
    .replaceAll('\\', '/')
    .replace(/^\/\/\?\/(UNC\/)?/, (_, share?: string) => (share ? '//' : ''))
    .replace(/^\/\//, '/UNC:/')
    .replace(/^[A-Za-z]:/, (drive) => `/${drive.toUpperCase()}`);

export const toWindows = (path: string): string =>
  path
    .replaceAll('\\', '/')
    .replace(/^\/UNC:/, '/')
    .replace(/^\/([A-Za-z]:)\/?/, '$1/');

/** A word of the command line, which may be a path, or a flag with one. */
export const wordToPosix = (word: string): string =>
  word.replace(/^(--[\w-]+=|-o)?(.*)$/s, (_, flag: string = '', value: string) => flag + toPosix(value));

type Call = (...values: unknown[]) => unknown;

export function translatePaths(fileSystem: FileSystem): void {
  const calls = fileSystem as unknown as Record<string, Call>;
  const wrap = (name: string, paths: number, returnsPath = false): void => {
    const call = calls[name]!;
    calls[name] = (...values) => {
      const result = call(...values.map((value, i) => (i < paths ? toWindows(value as string) : value)));
      return returnsPath ? toPosix(result as string) : result;
    };
  };
  for (const name of ['lookupPath', 'mkdir', 'open', 'readdir', 'rmdir', 'stat', 'unlink']) wrap(name, 1);
  wrap('rename', 2);
  wrap('readlink', 1, true);
  wrap('cwd', 0, true);
}
