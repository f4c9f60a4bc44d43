export type Files = Record<string, File>;

async function addEntry(entry: FileSystemEntry, files: Files): Promise<void> {
  if (entry.isFile) {
    files[entry.fullPath.slice(1)] = await new Promise((...settle) => (entry as FileSystemFileEntry).file(...settle));
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // Each call gives only some of them.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
    if (entries.length === 0) return;
    for (const each of entries) await addEntry(each, files);
  }
}

export const byName = (files: FileList): Files => Object.fromEntries(Array.from(files, (file) => [file.name, file]));

/** All that was dropped, folders too, by relative path. Call it during the event. */
export async function droppedFiles(transfer: DataTransfer): Promise<Files> {
  const entries = Array.from(transfer.items).flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return byName(transfer.files);
  const files: Files = {};
  for (const entry of entries) await addEntry(entry, files);
  return files;
}
