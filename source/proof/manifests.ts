// A manifest holds dependencies as well as the way that the tests are run. Only the second is taken back.

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse as parseJson } from 'jsonc-parser';
import { parse, stringify, TomlError } from 'smol-toml';
import { parseManifest, scriptsReachedFrom } from '../checks/toolchains/node.ts';

type ManifestTable = Record<string, unknown>;

const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap'];
const CARGO_KEYS = ['test', 'package.autotests', 'lib.test', 'lib.doctest', 'lib.harness', 'workspace.default-members'];

/** The new manifest with the old one's test settings. Null if those are the same. */
export function withOldTestSettings(path: string, old: string, now: string, testCommands: string): string | null {
  switch (posix.basename(path)) {
    case 'package.json': {
      const [before, after] = [old, now].map((text): ManifestTable => Object(parseJson(text.replace(/^\uFEFF/, ''))));
      const scripts = [old, now].flatMap((text) => scriptsReachedFrom(testCommands, parseManifest(text).scripts));
      const keys = [...RUNNER_KEYS.map((key) => [key]), ...scripts.map((name) => ['scripts', name])];
      return copyKeys(before, after, keys) ? JSON.stringify(after, null, 2) : null;
    }
    case 'pyproject.toml':
      return withOldTomlKeys(old, now, ['tool.pytest']);
    case 'Cargo.toml':
      return withOldTomlKeys(old, now, CARGO_KEYS);
    case 'setup.cfg': {
      const section = /^\[tool:pytest\].*(\r?\n(?!\[).*)*/m;
      const [before, after] = [old, now].map((text) => section.exec(text)?.[0].trim() ?? '');
      return before === after ? null : `${now.replace(section, '')}\n${before}\n`;
    }
    default:
      return null;
  }
}

function withOldTomlKeys(old: string, now: string, keys: string[]): string | null {
  const paths = keys.map((key) => key.split('.'));
  try {
    const after = parse(now);
    return copyKeys(parse(old), after, paths) ? stringify(after) : null;
  } catch (error) {
    if (error instanceof TomlError) return null;
    throw error;
  }
}

/** Returns whether any differed. */
function copyKeys(from: ManifestTable | undefined, to: ManifestTable | undefined, paths: string[][]): boolean {
  return paths.filter((path) => copyKey(from ?? {}, to ?? {}, path)).length > 0;
}

function copyKey(from: ManifestTable, to: ManifestTable, [key = '', ...rest]: string[]): boolean {
  if (rest.length > 0) {
    const inner: ManifestTable = Object(to[key]);
    const differed = copyKey(Object(from[key]), inner, rest);
    if (differed) to[key] = inner;
    return differed;
  }
  if (isDeepStrictEqual(from[key], to[key])) return false;
  if (from[key] === undefined) delete to[key];
  else to[key] = from[key];
  return true;
}
