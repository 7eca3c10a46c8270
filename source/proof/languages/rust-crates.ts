// What the manifests say of a file of Rust.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tomlTable } from '../../checks/toml.ts';
import { foldersAbove } from '../../text/paths.ts';

/** Whether it is part of a build script or a procedural macro, or of a crate that one of those nearby uses. */
export function runsInCompiler(directory: string, path: string): boolean {
  if (/(^|\/)build(\.rs$|\/)/.test(path) && !/(^|\/)src\//.test(path)) return true;
  const [own, ...outer] = foldersAbove(path).filter((folder) => manifestIn(directory, folder) !== '');
  if (own === undefined) return false;
  const manifest = manifestIn(directory, own);
  const beside = own === '.' ? [] : readdirSync(join(directory, dirname(own))).map((name) => join(dirname(own), name));
  const name = String(tomlTable(manifest, 'package')?.name);
  const usesIt = (other: string) =>
    ['build-dependencies', ...(isMacro(other) ? ['dependencies'] : [])].some((key) => tomlTable(other, key)?.[name]);
  return isMacro(manifest) || [...outer, ...beside].some((folder) => usesIt(manifestIn(directory, folder)));
}

function manifestIn(directory: string, folder: string): string {
  const file = join(directory, folder, 'Cargo.toml');
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}

function isMacro(manifest: string): boolean {
  return /^\s*proc[-_]macro\s*=\s*true/m.test(manifest);
}
