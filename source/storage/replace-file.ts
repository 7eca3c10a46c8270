import { renameSync, rmSync } from 'node:fs';

/** Has `write` fill the draft, which then takes the file's place. So a reader never sees half a file. */
export function replaceFile(file: string, draft: string, write: (draft: string) => void): void {
  try {
    write(draft);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
