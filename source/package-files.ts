import { fileURLToPath } from 'node:url';

/** This module sits one folder below the package's root, both as source and bundled. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}
